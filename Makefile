PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: setup setup-bench demo lint test test-slow bench bench-rules

setup: .venv/.installed

setup-bench: .venv/.installed-bench .venv/dowhy

.venv/.installed: pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv --clear .venv
	$(PIP) --editable '.[test]'
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m glassward.compile_kernels
	touch $@

.venv/.installed-bench: .venv/.installed
	$(PIP) --editable '.[test,bench]'
	touch $@

# The oracle of the refuters. It declares Python < 3.14, yet runs, which the refuters of 0.8 do not.
.venv/dowhy: .venv/.installed
	$(BIN)/pip install --quiet --no-deps --ignore-requires-python --upgrade --target $@ dowhy==0.14
	touch $@

demo: setup
	$(BIN)/glassward demo

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

test-slow: setup .venv/dowhy
	$(BIN)/pytest -m slow --durations=10

bench: setup-bench
	$(BIN)/python -m benchmarks $(ONLY)

bench-rules: setup-bench
	$(BIN)/python -m benchmarks.rule_peers $(DATA)
