"""The same as `euchre train`: run `python train.py --help`."""

from euchre_agents.cli.main import main

if __name__ == "__main__":
    main(script="train")
