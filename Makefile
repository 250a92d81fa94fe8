PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null \
	&& echo $$name && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run up install test test-slow lint docs constraints

run: install
	$(BIN)/pocketmt run $(ARGS)

up: install
	$(BIN)/pocketmt up $(ARGS)

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

test-slow: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder -m slow $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python docs/generate_settings.py

# After a change to the dependencies. Needs uv.
constraints:
	uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-annotate --no-header --output-file constraints.txt

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "pocketmt needs Python 3.11 to 3.13. Name one: make PYTHON=..."; exit 2; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(INSTALL) -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv, with the tools for tests. The first time, this takes a few minutes."
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/installed
