PYTHON ?= python3
BIN := .venv/bin

.PHONY: test demo

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

demo: .venv/installed
	$(BIN)/earnings-lhotse prepare recipes/earnings/sample demo --include-tags --use-speaker-metadata-csv
	$(BIN)/earnings-lhotse review demo

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
