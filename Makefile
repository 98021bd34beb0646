# Both `make demo` and `make test` set everything up first, in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test lint bench

demo: $(VENV)/.base
	@$(BIN)/awkwardly demo

test: $(VENV)/.test
	$(BIN)/python -m pytest -n auto --dist loadfile

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.lab
	$(BIN)/python benchmarks/run.py

$(VENV)/.base: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Awkwardly needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) -e .
	@touch $@

# The lab's tests are skipped until `make .venv/.lab` has installed PyTorch.
$(VENV)/.test $(VENV)/.lab: $(VENV)/.%: $(VENV)/.base
	$(INSTALL) -e '.[$*]'
	@touch $@

$(VENV)/.lint: $(VENV)/.test $(VENV)/.lab
	$(INSTALL) -e '.[lint]'
	@touch $@
