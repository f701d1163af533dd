# Needs Python 3.11 or later, git, make and g++. Everything else, nvcc included, goes into .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint clean

demo: $(INSTALLED)
	"$(BIN)/renamer" demo

test: $(INSTALLED)
	PATH="$(BIN):$$PATH" "$(BIN)/python" -m pytest -n auto $(PYTEST_ARGS)

lint: $(INSTALLED)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

$(INSTALLED): pyproject.toml
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check --editable ".[cuda,test]"
	touch $@

clean:
	rm -rf .venv .mypy_cache .pytest_cache .ruff_cache
