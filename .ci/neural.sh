#!/usr/bin/env bash
# Sets up what the tests of the neural metrics and the cluster need: the extras, in the project's
# environment, and the original programs, in one of their own because their pins conflict with ours.
set -euo pipefail
cd "$(dirname "$0")/.."
VENV="${VENV:-.venv}"
ORACLES="${MTGAUGE_ORACLES:-.venv-oracles}"
# Installed first, so that nothing pulls in another. To get the CPU build where the index offers
# CUDA's, point PIP_FIND_LINKS or PIP_EXTRA_INDEX_URL at PyTorch's CPU wheels.
TORCH="torch==2.13.0"

install_oracles() {
  "${PYTHON:-python3}" -m venv "$ORACLES"
  "$ORACLES/bin/pip" install --quiet --no-compile "$TORCH"
  "$ORACLES/bin/pip" install --quiet --no-compile unbabel-comet==2.2.7 bert-score==0.3.13 \
    bleurt-pytorch==0.0.1 nmtscore==0.3.3 "setuptools<81"
}

install_oracles &
oracles=$!
make VENV="$VENV" "$VENV/.has-test"
"$VENV/bin/pip" install --quiet --no-compile "$TORCH"
"$VENV/bin/pip" install --quiet --no-compile --editable ".[neural,cluster]"
wait "$oracles"
