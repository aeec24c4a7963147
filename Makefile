PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint bench

demo: .venv/plot.installed
	$(BIN)/jostle separate examples/data/map_us_airports.csv -o demo.csv --plot demo.png

test: .venv/test.installed
	$(BIN)/python -m pytest -q --numprocesses auto --maxprocesses 4

lint: .venv/test.installed .venv/lint.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: .venv/bench.installed
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Each extra is installed once, and again when the dependencies change.
.PRECIOUS: .venv/%.installed
.venv/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
