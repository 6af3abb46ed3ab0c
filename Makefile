PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: setup setup-bench demo lint test test-slow bench bench-rules cluster-files

setup: .venv/.compiled

setup-bench: setup .venv/.installed-bench .venv/dowhy .venv/forecasting .venv/pyhealth/.installed

# pip would compile the libraries on one core, and their own tests too.
.venv/.installed: pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv --clear .venv
	$(PIP) --no-compile --editable '.[test]'
	-$(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests?/' .venv/lib src
	touch $@

.venv/.compiled: .venv/.installed
	$(BIN)/python -m glassward.compile_kernels
	touch $@

.venv/.installed-bench: .venv/.installed
	$(PIP) --editable '.[test,bench]'
	touch $@

# The oracle of the refuters. It declares Python < 3.14, yet runs, which the refuters of 0.8 do not.
.venv/dowhy: .venv/.installed
	$(BIN)/pip install --quiet --no-deps --ignore-requires-python --upgrade --target $@ dowhy==0.14
	touch $@

# The peer of the teacher. It declares pandas < 3.1, yet runs.
.venv/forecasting: .venv/.installed
	$(BIN)/pip install --quiet --no-deps --upgrade --target $@ pytorch-forecasting==1.8.0
	touch $@

# The peer of the cohort. It needs older releases of Python, pandas and Polars, so it lives apart.
# Of its dependencies, this leaves out those that only its models and drug codes import.
.venv/pyhealth/.installed: .venv/.installed benchmarks/peer_cohort/requirements.txt
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --override-channels --channel conda-forge python=3.13 pip
	$(@D)/bin/pip install --quiet --no-compile --requirement benchmarks/peer_cohort/requirements.txt
	$(@D)/bin/pip install --quiet --no-compile --no-deps pyhealth==2.1.0
	-$(@D)/bin/python -W ignore -m compileall -qq -j 0 -x '/tests?/' $(@D)/lib
	touch $@

demo: setup
	$(BIN)/glassward demo

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test:
	$(MAKE) --jobs 2 setup lint
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-slow: setup .venv/dowhy
	$(BIN)/pytest -m slow --durations=10 --numprocesses 2 --dist loadfile --no-loadscope-reorder

bench: setup-bench
	$(BIN)/python -m benchmarks $(ONLY)

bench-rules: setup-bench
	$(BIN)/python -m benchmarks.rule_peers $(DATA)

# What ray_cluster.yaml puts on every node. A token that is already there is kept.
cluster-files: setup
	rm -f dist/cluster/*.whl
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist/cluster .
	cp constraints.txt dist/cluster/
	test -s dist/cluster/token || (umask 077; $(BIN)/python -c 'import secrets; print(secrets.token_hex(32), end="")' > dist/cluster/token)
