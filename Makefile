# Everything is installed in .venv. The local engine and its data live in qclust's cache folder.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-fast lint node-packages kibana

demo: .venv/with-demo .venv/fresh
	$(BIN)/qclust demo

# Tests whose tools are missing are skipped and listed. With CI=true, a skip is a failure.
test: .venv/with-test .venv/fresh
	$(BIN)/pytest $(if $(filter true,$(CI)),-p clients.no_skips)

# The library alone, which needs no engine, browser or client.
test-fast: .venv/with-test .venv/fresh
	$(BIN)/pytest tests/library

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The JavaScript clients and Vega, for the tests.
node-packages:
	cd tests/clients && npm install --no-package-lock --ignore-scripts --no-audit --no-fund

kibana:
	$(PYTHON) plugin/kibana/build.py > plugin/kibana/dashboard.ndjson

# Numba notices an edit only to a compiled function's own file, and not to what that uses. So any edit clears its cache.
.venv/fresh: $(wildcard qclust/*.py qclust/*/*.py) | $(BIN)/pip
	@find qclust -name '*.nb[ic]' -delete
	@touch $@

.venv/with-%: pyproject.toml | $(BIN)/pip
	@echo "Installing qclust[$*] in .venv"
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("qclust needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
