# Each target sets up what it needs. All that a machine must have is Python 3.11+ and a C++ compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BUILD_INPUTS := pyproject.toml CMakeLists.txt $(wildcard cpp/*)
export NO_MKDOCS_2_WARNING := 1
WEB := src/mtgauge/report/static src/mtgauge/campaign/static

.PHONY: demo test docs site lint lint-web format sanitize benchmark

demo: $(VENV)/.has-core
	mkdir -p build
	$(BIN)/mtgauge compare examples/invented/systems -r examples/invented/reference.txt \
		-s examples/invented/source.txt -l de-en --report build/demo.html

test: $(VENV)/.has-test
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

docs: $(VENV)/.has-docs
	$(BIN)/mkdocs serve --dev-addr 127.0.0.1:8000

# The manual as files for a web server, in build/site. A broken link fails it.
site: $(VENV)/.has-docs
	$(BIN)/mkdocs build

lint: $(VENV)/.has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/clang-format --dry-run --Werror cpp/*

# The pages' scripts and styles. This needs Node.js, which nothing else does.
lint-web:
	npx --yes @biomejs/biome@2.3 ci $(WEB)
	npx --yes --package typescript@5.9 tsc --noEmit --allowJs --checkJs --strict \
		--target es2022 --module es2022 --moduleDetection force $(wildcard $(WEB:=/*.js) $(WEB:=/*.d.ts))

format: $(VENV)/.has-lint
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/clang-format -i cpp/*

# The kernels' tests, on a core built with AddressSanitizer and UBSan. For Linux with GCC.
sanitize: $(VENV)/.has-test
	$(BIN)/pip install --quiet --no-deps --upgrade --target build/sanitized . \
		--config-settings=build-dir=build/sanitizers \
		--config-settings=cmake.define.MTGAUGE_SANITIZE=ON \
		--config-settings=cmake.build-type=RelWithDebInfo --config-settings=install.strip=false
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc MTGAUGE_CORE=build/sanitized/mtgauge \
		$(BIN)/pytest -m kernel --capture=sys

# On an ordinary install, as users have it: an editable one starts more slowly.
BENCHMARKS ?= $(filter-out benchmarks/harness.py,$(wildcard benchmarks/*.py))
benchmark: .venv-benchmark/bin/python
	.venv-benchmark/bin/pip install --quiet torch==2.13.0
	.venv-benchmark/bin/pip install --quiet ".[benchmark,neural]"
	VENV=.venv-benchmark .ci/parser.sh
	for script in $(BENCHMARKS); do .venv-benchmark/bin/python $$script $(ONLY) || exit; done

$(BIN)/python .venv-benchmark/bin/python:
	$(PYTHON) -m venv $(@:/bin/python=)

$(VENV)/.has-core: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.has-test $(VENV)/.has-lint $(VENV)/.has-docs: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$(subst .has-,,$(@F))]"
	touch $@ $(VENV)/.has-core
