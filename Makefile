# Every target sets up what it needs in .venv first. Pass options as in: make train ARGS="--minutes 1"
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt

.PHONY: train play test lint examples notebook benchmark

train: .venv/installed
	$(BIN)/python train.py $(ARGS)

play: .venv/installed-web
	$(BIN)/rummikub play --web $(or $(ARGS),pretrained)

# Three workers keep two cores busy, since some tests mostly wait.
test: .venv/installed-test
	$(BIN)/python -m pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

examples: .venv/installed-examples .venv/tianshou
	$(BIN)/python examples/tune.py tiny-v0 --trials 2 --share 0.02 --deals 10 --set processes=1 --out $$(mktemp -d)
	$(BIN)/python train.py method=examples/spread.py:Spread "other_games=[{rules: modern}]" --steps 1 processes=1 evaluations=0 final_deals=0 --out $$(mktemp -d)
	$(BIN)/python train.py --task tiny-v0 method=examples/luck.py:Luck --steps 1 processes=1 evaluations=0 final_deals=0 --out $$(mktemp -d)
	$(BIN)/python examples/imitation.py $(ARGS)
	$(BIN)/python examples/torchrl_rollout.py
	$(BIN)/python examples/sb3_maskable_ppo.py $(ARGS)
	$(BIN)/python examples/tianshou_self_play.py $(ARGS)
	$(BIN)/python examples/openspiel_agents.py --steps 4096 --deals 10 --simulations 4 $(ARGS)

notebook: .venv/installed-notebooks
	$(BIN)/jupyter notebook notebooks $(ARGS)

benchmark: .venv/installed-benchmarks
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("Python 3.11 to 3.14 is needed, not %d.%d. Name one as in: make PYTHON=python3.14" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

# Tianshou asks for an older pandas than constraints.txt holds, but calls only pandas.isnull.
.venv/tianshou: .venv/installed-examples
	$(INSTALL) --no-deps tianshou
	@touch $@

# One marker for each extra in pyproject.toml.
.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable ".[$*]"
	@touch $@
