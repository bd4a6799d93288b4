"""Between `Rules` and EGN's `ruleset`.

EGN has no word for three of our rules: its players may always go alone, call without a trump and
put the upcard away. Where ours differ, a sentence in the record's `description` says so. Other
programs show it as text, and we read it back.
"""

import re
from typing import Any

from euchre_env.errors import LACKING_RULES, RecordError
from euchre_env.rules import MAX_GAME_LENGTH, Rules

_LONER_LEADS = {"dealer": "LEFT_OF_DEALER", "loner": "LEFT_OF_LONER"}
_NOTE_START = "House rules outside EGN: "
# Each rule's phrase, and the value that the phrase stands for.
_NOTED = {
    "going_alone": ("no going alone", False),
    "must_hold_trump": ("a caller must hold trump", True),
    "may_discard_upcard": ("the dealer keeps the upcard", False),
}
# The options that we play only at their default, with the name of the variant.
_VARIANTS = {
    "min_rank": (9, "a deck other than nine to ace"),
    "num_players": (4, "a table of other than four players"),
    "loner_march_score": (4, "a lone march worth other than 4"),
} | {option: (False, variant) for option, variant in LACKING_RULES.items()}


def ruleset_of(rules: Rules) -> dict[str, Any]:
    rules.require_full_game("A record in EGN", "A dataset can hold small games.")
    length = {"num_deals": rules.hands} if rules.hands else {"winning_score": rules.target_score}
    return {
        "std": rules.stick_the_dealer,
        "canadian": rules.canadian_loner,
        "loner_lead": _LONER_LEADS[rules.loner_lead],
        "loner_euchred_score": rules.loner_euchre_points,
        **length,
    }


def rules_note(rules: Rules) -> str:
    """The sentence that states what `ruleset_of` cannot, or "" if there is nothing."""
    phrases = [phrase for name, (phrase, on) in _NOTED.items() if getattr(rules, name) == on]
    return f"{_NOTE_START}{'; '.join(phrases)}." if phrases else ""


def rules_of(ruleset: dict[str, Any], description: str) -> Rules:
    """The rules of a record. A variant that we do not play is refused by name."""
    for option, (default, variant) in _VARIANTS.items():
        if ruleset.get(option, default) != default:
            raise unsupported(f"{variant} (ruleset option {option})")
    if ruleset.get("loner_euchred_score", 2) not in (2, 4):
        raise unsupported("a loner_euchred_score other than 2 or 4")
    target, deals = ruleset.get("winning_score"), ruleset.get("num_deals")
    if target and deals:
        raise unsupported("a game with both a winning_score and num_deals")
    if target == 0 and not deals:
        raise unsupported("a game with no end (winning_score 0)")
    if max(target or 0, deals or 0) > MAX_GAME_LENGTH:
        raise unsupported(f"a game of more than {MAX_GAME_LENGTH} points or deals")
    note = re.search(f"{_NOTE_START}([^.]*)", description, re.IGNORECASE)
    said = note[1].lower() if note else ""
    noted: dict[str, Any] = {name: on == (phrase in said) for name, (phrase, on) in _NOTED.items()}
    canadian = ruleset.get("canadian", False)
    noted["going_alone"] |= canadian  # the ruleset outranks free text
    return Rules(
        stick_the_dealer=ruleset.get("std", True),
        canadian_loner=canadian,
        loner_lead="loner" if ruleset.get("loner_lead") == _LONER_LEADS["loner"] else "dealer",
        loner_euchre_points=ruleset.get("loner_euchred_score", 2),
        target_score=target or 10,
        hands=deals or None,
        **noted,
    )


def unsupported(variant: str) -> RecordError:
    return RecordError(
        f"{variant} is a variant that this program does not play. "
        "It reads the four-player game with 24 cards."
    )
