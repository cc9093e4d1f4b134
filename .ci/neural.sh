#!/usr/bin/env bash
# Sets up what the tests of the neural metrics, the cluster and the judge's real server need: the
# extras, in the project's environment, and the original programs, in one of their own because their
# pins conflict with ours.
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

# The requirements themselves, so that pip does not compile the core once more.
extras() {
  "$VENV/bin/python" -c 'import tomllib
extras = tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]
print(*extras["neural"], *extras["cluster"], *extras["torchmetrics"])'
}

download() {
  "$VENV/bin/python" -c 'import sys
from mtgauge.neural.files import CONFIG, ModelFiles
ModelFiles.find(sys.argv[1], None, CONFIG).folder(weights=True)' "$1"
}

install_oracles &
jobs=($!)
make VENV="$VENV" "$VENV/.has-test"
"$VENV/bin/pip" install --quiet "$TORCH"
read -ra requirements <<<"$(extras)"
# accelerate is for `transformers serve` and the trainers, and TRL for the test of the reward.
"$VENV/bin/pip" install --quiet "${requirements[@]}" accelerate trl
for model in google-bert/bert-base-multilingual-cased FacebookAI/roberta-base google-t5/t5-small \
  HuggingFaceTB/SmolLM2-135M-Instruct; do
  download "$model" &
  jobs+=($!)
done
for job in "${jobs[@]}"; do wait "$job"; done
