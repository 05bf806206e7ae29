PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-vllm lint bench reference

install: .venv/installed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable '.[graph]'
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch .venv/installed $@

demo: .venv/installed
	$(BIN)/twin demo

test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-vllm: .venv/installed
	python=$$($(BIN)/python -m benchmarks.peers.environments vllm) && $$python -m pytest tests/agents/test_vllm.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m benchmarks.billstatus
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.first_update
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.fidelity
	$(BIN)/python -m benchmarks.accuracy
	$(BIN)/python -m benchmarks.positions.polls
	$(BIN)/python -m benchmarks.positions.interviews
	$(BIN)/python -m benchmarks.positions.forecast_blend
	$(BIN)/python -m benchmarks.flip_scores
	$(BIN)/python -m benchmarks.bicameral
	$(BIN)/python -m benchmarks.ablation

reference: .venv/installed
	$(BIN)/python -m twin.cli.reference > docs/commands.md
