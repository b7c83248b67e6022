PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv/oldest
INSTALL := -m pip install --quiet --disable-pip-version-check
PYTEST := pytest -q -n auto --dist worksteal

# The tests start many processes. Without cached bytecode, each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: lab test test-suite test-types test-install test-oldest test-oldest-quick bench docs reference

lab: .venv/has-package
	@$(BIN)/python vignettes/smarket.py

# pytest and mypy run side by side, since mypy alone would leave the other cores idle.
test: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(MAKE) --no-print-directory --jobs 2 test-suite test-types

test-suite: .venv/has-test
	$(BIN)/$(PYTEST)

test-types: .venv/has-test
	$(BIN)/mypy
	@# These two have stubs for editors, which the run above reads in their place.
	$(BIN)/mypy statclf/generics.py statclf/models/core/verbs.py

test-install: .venv/has-test
	tests/check_install.sh $(BIN)/python

test-oldest: $(OLDEST)/has-test
	$(OLDEST)/bin/$(PYTEST)

# The part that CI runs: what R printed, and the subjects in which old versions of pandas and NumPy differ most.
test-oldest-quick: $(OLDEST)/has-test
	$(OLDEST)/bin/$(PYTEST) tests/test_recorded_cases.py tests/test_jupyter.py tests/base tests/formulas \
		tests/saving tests/porting/test_scripts.py

# For some benchmarks alone: make bench ROWS="tall lda"
bench: .venv/has-bench
	@$(BIN)/python benchmarks/run.py $(ROWS)

# The list of functions and the names for editors, which are written from the records and committed.
reference: .venv/has-package
	$(BIN)/python docs/reference/write.py

docs: .venv/has-docs
	$(BIN)/pdoc statclf statclf.r statclf.tidyverse statclf.sklearn docs/reference/results.py --no-show-source --output-directory build/reference
	@echo "The reference is at build/reference/index.html"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml | $(BIN)/python
	$(BIN)/python $(INSTALL) --editable .
	@touch $@

# Most files of the libraries are never imported, so Python compiles the others when they are first used.
.venv/has-test .venv/has-bench .venv/has-docs: .venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python $(INSTALL) --no-compile --editable ".[$*]"
	@touch $@ .venv/has-package

# Every lower bound in pyproject.toml becomes the version installed.
$(OLDEST)/has-test: pyproject.toml | $(BIN)/python
	$(PYTHON) -m venv $(OLDEST)
	sed -n '/^dependencies/,/^\[tool/p' pyproject.toml | grep -oE '[a-z-]+(\[[a-z,]+\])?>=[0-9.]+' \
		| sed -E 's/(\[.*\])?>=/==/' > $(OLDEST)/versions.txt
	$(OLDEST)/bin/python $(INSTALL) --constraint $(OLDEST)/versions.txt --editable ".[test]"
	@touch $@
