PYTHON ?= python3
BIN := .venv/bin

.PHONY: report test lint pytest lab

report: .venv/installed
	$(BIN)/subsetlab report

test: lint pytest

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m subsetlab.study.lint
	$(BIN)/mypy
	$(BIN)/lint-imports

# In their own order the files end with the short doctests. xdist would end with some of the slowest.
pytest: .venv/installed-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lab: .venv/installed-lab
	$(BIN)/subsetlab lab

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@ .venv/installed
