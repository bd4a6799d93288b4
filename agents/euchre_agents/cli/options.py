"""Options that several commands share."""

from typing import Annotated

from typer import Option

from euchre_agents.support.typed_values import read_whole
from euchre_env.errors import EuchreError

AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
TrustCode = Annotated[
    bool, Option("--trust-code", help="Allow code that is kept with a run or a policy.")
]


def trust_flag(needed: bool) -> list[str]:
    """The words that a printed command needs if it will load stored code."""
    return ["--trust-code"] * needed


def read_games(text: str) -> int:
    """The number after `--games`, which may be typed as 1e6 or 20_000."""
    try:
        return read_whole(text)
    except EuchreError as error:
        raise EuchreError(f"--games {error}") from None
