PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Three processes keep two cores busy, since tests often wait.
TEST_PROCESSES ?= 3
PYTEST = $(BIN)/python -m tests.support.capped $(BIN)/pytest -n $(TEST_PROCESSES) --dist worksteal

.PHONY: demo play test test-slow lint bench

demo: $(VENV)/.installed
	$(BIN)/arena run configs/league.yaml

play: $(VENV)/.installed
	$(BIN)/arena play --web

test: $(VENV)/.installed-test
	$(PYTEST) -m 'not (slow or toolchain or other_host)' $(PYTEST_ARGS)

test-slow: $(VENV)/.installed-test
	$(PYTEST) -m 'slow or toolchain or other_host' $(PYTEST_ARGS)

lint: $(VENV)/.installed-test $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/windows --follow-imports silent \
		arena/common/system arena/sandbox/windows arena/tournament/workers/lifetime/windows.py
	$(BIN)/lint-imports --no-cache --no-logo

bench: $(VENV)/.installed-bench
	$(BIN)/python -m bench $(BENCH_ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "arena needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
