# On Windows, run make from Git Bash: the recipes need a POSIX shell.
ON_WINDOWS := $(filter Windows_NT,$(OS))
PYTHON ?= $(if $(ON_WINDOWS),python,python3)
CONFIG ?= configs/quick.yaml
BIN := .venv/$(if $(ON_WINDOWS),Scripts,bin)

# $(call require,PYTHON,ADVICE) stops unless that Python is one that pyproject.toml allows.
require = @$(1) -c "import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))" \
	|| { echo "Python 3.11 to 3.14 is needed, but $(1) is: $$($(1) -V 2>&1). $(2)" >&2; exit 1; }
ADVICE := Run make with another, as in: make PYTHON=python3.13
CHECK_VENV := $(call require,$(BIN)/python,Delete the .venv folder. $(ADVICE))
INSTALL := $(BIN)/python -m pip install -c constraints.txt

.PHONY: train play test check

train: .venv/.installed
	$(BIN)/python train.py --config $(CONFIG)

play: .venv/.installed-web
	$(BIN)/euchre play

# One thread a library: the tests themselves run on every core.
test: check .venv/.pinned $(if $(shell command -v npm),node_modules/.installed)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --dist loadfile

check: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	$(call require,$(PYTHON),$(ADVICE))
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/.installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(CHECK_VENV)
	$(INSTALL) -e .
	touch $@

.venv/.installed-%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(CHECK_VENV)
	$(INSTALL) -e ".[$*]"
	touch $@

# RLlib and moviepy each pin an older version of one of our dependencies, so they live apart.
.venv/.pinned: constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --no-compile --no-warn-conflicts --upgrade \
		--target .venv/pinned "ray[rllib]==2.61.0" moviepy==2.2.1 \
		$(shell grep -E '^(numpy|scipy)==' constraints.txt)
	touch $@

# For the test of the JavaScript example, which skips where there is no node.
node_modules/.installed: Makefile
	npm install --prefix . --no-save --no-package-lock --ignore-scripts --no-audit --no-fund \
		onnxruntime-web@1.31.1
	touch $@
