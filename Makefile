# Each target sets up what it needs in .venv. PYTHON is 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench deep wheel-check screenshots

run: .venv/.app
	$(BIN)/streamlit run app.py $(FLAGS)

test: .venv/.dev
	$(BIN)/pytest $(FLAGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.dev
	$(BIN)/python -m scripts.bench $(FLAGS)

deep: .venv/.dev
	$(BIN)/pip install -r requirements-deep.txt

wheel-check: .venv/.dev
	$(BIN)/python -m scripts.check_install $(FLAGS)

screenshots: .venv/.dev
	$(BIN)/python -m scripts.screenshots

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Q-Cogni needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -r requirements.txt -e .
	@touch $@

.venv/.dev: requirements-dev.txt .venv/.app
	$(BIN)/pip install -r requirements-dev.txt
	@touch $@
