"""Options that several commands share."""

import os
from typing import Annotated

from typer import Exit, Option

from euchre_agents.support.typed_values import read_whole
from euchre_env import __version__
from euchre_env.errors import EuchreError
from euchre_env.rules import PRESETS, SWITCHES, Rules

HouseRules = Annotated[
    str | None,
    Option(
        "--rules",
        metavar="RULES",
        help="A preset such as basic, standard or tournament; changes to one, as in "
        "standard,hands=8; or a YAML file of house rules.",
        show_default="those that the policies were trained under",
    ),
]
OneConfig = Annotated[
    list[str] | None,  # a list, since the parser would keep only the last of two, without a word
    Option("--config", metavar="FILE", help="A YAML file, or a packaged config such as sprint."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, Option(metavar="S", help="Fixes the deals and the bots' lots.")]
Page = Annotated[str | None, Option(metavar="FILE.html", help="Write a self-contained page.")]
TrustCode = Annotated[
    bool, Option("--trust-code", help="Allow code that is kept with a run or a policy.")
]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise Exit


def before_command(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_show_version, is_eager=True)
    ] = False,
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
