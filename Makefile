PYTHON ?= python3
CONFIG ?= configs/quick.yaml
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install -c constraints.txt

.PHONY: train play test check

train: .venv/.installed
	$(BIN)/python train.py --config $(CONFIG)

play: .venv/.installed-web
	$(BIN)/euchre play

# One thread a library: the tests themselves run on every core.
test: check .venv/.pinned
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --dist loadfile

check: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) -e .
	touch $@

.venv/.installed-%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) -e ".[$*]"
	touch $@

# RLlib and moviepy each pin an older version of one of our dependencies, so they live apart.
.venv/.pinned: constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --no-compile --no-warn-conflicts --upgrade \
		--target .venv/pinned "ray[rllib]==2.61.0" moviepy==2.2.1 \
		$(shell grep -E '^(numpy|scipy)==' constraints.txt)
	touch $@
