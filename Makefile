# Everything is installed in .venv. The local engine and its data live in qclust's cache folder.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/with-demo
	$(BIN)/qclust demo

test: .venv/with-test
	$(BIN)/pytest

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/with-%: pyproject.toml | $(BIN)/pip
	@echo "Installing qclust[$*] in .venv"
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("qclust needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
