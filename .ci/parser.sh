#!/usr/bin/env bash
# Sets up what the tests of the parsing metrics need: spaCy, and its small English pipeline, which
# is not on PyPI. The pipeline is pure data, so conda-forge's package serves any environment.
set -euo pipefail
cd "$(dirname "$0")/.."
VENV="${VENV:-.venv}"

"$VENV/bin/pip" install --quiet "spacy~=3.8.0"  # a pipeline belongs to one minor version
"$VENV/bin/python" -c 'import importlib.util as u; exit(not u.find_spec("en_core_web_sm"))' && exit

packages="$("$VENV/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
micromamba create --yes --quiet --prefix "$scratch/env" --override-channels --channel conda-forge \
  --no-deps spacy-model-en_core_web_sm=3.8.0
find "$scratch/env" -name 'en_core_web_sm*' -type d -prune -exec cp -RL {} "$packages" \;
"$VENV/bin/python" -c 'import spacy; spacy.load("en_core_web_sm")'
