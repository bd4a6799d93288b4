"""Declaring a command's options, and those that several commands share."""

import os
from typing import Any

from typer import Argument, Exit, Option

from euchre_agents.support.typed_values import read_whole
from euchre_env import __version__
from euchre_env.errors import EuchreError
from euchre_env.rules import PRESETS, SWITCHES, Rules


def option(metavar: str | None, help: str, default: Any = None, *names: str, **more: Any) -> Any:
    """An option that takes a value. It is required if its default is `...`."""
    return Option(default, *names, metavar=metavar, help=help, **more)


def flag(name: str, help: str, **more: Any) -> Any:
    return Option(False, name, help=help, **more)


def argument(metavar: str, help: str, default: Any = ...) -> Any:
    return Argument(default, metavar=metavar, help=help, show_default=False)


RULES = option(
    "RULES",
    "A preset such as basic, standard or tournament; changes to one, as in standard,hands=8; or a "
    "YAML file of house rules.",
    None,
    "--rules",
    show_default="those that the policies were trained under",
)
# A list, since the parser would keep only the last of two, without a word.
CONFIG = option("FILE", "A YAML file, or a packaged config such as sprint.", None, "--config")
SET = option("KEY=VALUE", "Change a key of the config. Repeatable.", None, "--set")
REST_OF_SET = Argument(None, hidden=True)  # as in `--set a=1 b=2`
JSON = flag("--json", "Print one JSON object.")
SEED = option("S", "Fixes the deals and the bots' random choices.", 0)
PAGE = option("FILE.html", "Write a self-contained page.")
TRUST = flag("--trust-code", "Allow code that is kept with a run or a policy.")
COACH = option(
    "BOT", "The coach: any bot. If it is slow, the champion plays the hands out for it.", "champion"
)
TIMEOUT = option("S", "Seconds that an exec: bot may take over a move.", show_default="60")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise Exit


def before_command(
    version: bool = flag("--version", "Print the version.", callback=_show_version, is_eager=True),
) -> None:
    """Train, measure and play euchre bots."""


def only_config(configs: list[str] | None) -> str | None:
    if configs and configs[1:]:
        raise EuchreError(
            f"Give --config once. To lay {configs[1]} over {configs[0]}, begin it with "
            f"'extends: {configs[0]}'."
        )
    return configs[0] if configs else None


def trust_flag(needed: bool) -> list[str]:
    """The words that a printed command needs if it will load stored code."""
    return ["--trust-code"] * needed


def read_games(text: str) -> int:
    """The number after `--games`, which may be typed as 1e6 or 20_000."""
    try:
        return read_whole(text)
    except EuchreError as error:
        raise EuchreError(f"--games {error}") from None


def read_rules(text: str | None) -> Rules | None:
    """The rules after `--rules`, or None if the option was left out."""
    if text is None or text in PRESETS:
        return None if text is None else Rules.preset(text)
    from pydantic import create_model  # which a preset need not wait for

    from euchre_agents.rules_file import RulesField, load_rules
    from euchre_agents.support.yaml_file import Document, validate

    is_list = "=" in text or "," in text or text in SWITCHES
    if not is_list or os.path.exists(os.path.expanduser(text)):
        return load_rules(text)
    changes = {}
    for part in text.split(","):
        key, equals, value = (word.strip() for word in part.partition("="))
        if not equals:  # a preset's name, or a rule to turn on
            key, value = ("preset", key) if key.lower() in PRESETS else (key, "true")
        if key in changes:
            raise EuchreError(f"--rules gives {key} twice.")
        changes[key] = value
    model = create_model("Option", rules=(RulesField, ...))
    return load_rules(dict(validate(model, Document({"rules": changes}, "--rules")))["rules"])
