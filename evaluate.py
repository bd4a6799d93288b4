"""The same as `euchre evaluate`: run `python evaluate.py --help`."""

from euchre_agents.cli.main import main

if __name__ == "__main__":
    main(script="evaluate")
