PYTHON ?= python3
BIND ?= 127.0.0.1:8000
BIN = .venv/bin

.PHONY: run demo test lint bench

run: .venv/site
	$(BIN)/python manage.py serve --bind $(BIND)

demo: .venv/site
	$(BIN)/python manage.py serve --demo --bind $(BIND)

test: .venv/site
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(TESTS)

# So that the checks never connect to a real site.
lint: export ARENA_DATA_DIR = .venv/data
lint: .venv/checks
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	mkdir -p $(ARENA_DATA_DIR)
	$(BIN)/python manage.py makemigrations --check --dry-run

bench: .venv/benchmarks
	$(BIN)/python -m benchmarks.scale $(BENCH)
	$(BIN)/python -m benchmarks.engine

.venv/site: requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Arena needs Python 3.11 or later. Try: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	@touch $@

.venv/checks: .venv/site .ci/requirements.txt
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --requirement .ci/requirements.txt
	@touch $@

.venv/benchmarks: .venv/site benchmarks/requirements.txt
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --requirement benchmarks/requirements.txt
	@touch $@
