PYTHON ?= python3
BIN := .venv/bin

.PHONY: lab test bench

lab: .venv/has-package
	@$(BIN)/python vignettes/smarket.py

test: .venv/has-test-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q

# For some benchmarks alone: make bench ROWS="tall lda"
bench: .venv/has-peers
	@$(BIN)/python benchmarks/run.py $(ROWS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/has-test-tools: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[test]"
	@touch $@ .venv/has-package

.venv/has-peers: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[bench]"
	@touch $@ .venv/has-package
