"""`python -m euchre_agents` is the `euchre` command; torchrun starts it this way."""

from euchre_agents.cli.main import main

if __name__ == "__main__":
    main()
