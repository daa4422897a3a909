PYTHON ?= python3
BIN := .venv/bin
BUILT_FROM := pyproject.toml setup.py $(wildcard twin/scheduler/kernel/*.[ch])
# With it, each of the many processes that the tests start would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install lint quick test

demo: install  ## Play a zone outage into SQLite and print the result
	$(BIN)/twin run examples/zone-outage.yaml --db sqlite:///twin.db

test: lint  ## Run every check
	@# One more process than CI has cores, since many tests wait for a server or a browser.
	$(BIN)/pytest --numprocesses 3 --dist worksteal

quick: .venv/installed-dev  ## Run the tests that start no other process
	$(BIN)/pytest --numprocesses 2 -m "not slow"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: $(BUILT_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: $(BUILT_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[dev]'
	touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Cluster Twin needs Python 3.11 or later: set PYTHON=")'
	$(PYTHON) -m venv .venv
