"""The same as `euchre train`: run `python train.py --help`."""

from euchre_agents.cli.main import run_script

if __name__ == "__main__":
    run_script("train")
