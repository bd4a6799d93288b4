"""The same as `euchre evaluate`: run `python evaluate.py --help`."""

from euchre_agents.cli.main import run_script

if __name__ == "__main__":
    run_script("evaluate")
