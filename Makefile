PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint report

demo: .venv/installed
	$(BIN)/extsearch gaps docs/examples/reference.txt

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

report: .venv/installed
	$(BIN)/pip install --quiet -e '.[report]'
	$(BIN)/python -m tools.report docs/gaps-heuristics.md build/gaps-heuristics.pdf

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -e '.[dev]'
	touch $@
