PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench docs derivations experiments clean

demo: $(VENV)/.core
	@$(BIN)/python derivations/demo.py

test: $(VENV)/.development
	$(BIN)/pytest -n auto

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.development
	$(BIN)/python -m tests.benchmarks

docs: $(VENV)/.development
	$(BIN)/python -m docs.generate

derivations: $(VENV)/.core
	$(BIN)/python derivations/build.py

experiments: $(VENV)/.development
	$(BIN)/python derivations/experiments/certificates.py $(DATA)
	$(BIN)/python derivations/experiments/measured_stability.py

clean:
	rm -rf $(VENV) out build dist

$(VENV)/.core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.development: $(VENV)/.core
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[sklearn,test,lint]"
	touch $@
