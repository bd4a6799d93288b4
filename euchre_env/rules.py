"""House rules and their presets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Literal, TypeAlias

from euchre_env.errors import RulesError, nearest_hint

MAX_GAME_LENGTH = 1000  # points or hands; keeps every score within 16 bits

PRESETS: Mapping[str, Mapping[str, Any]] = {
    "basic": {},
    "standard": {"going_alone": True},
    "tournament": {"going_alone": True, "stick_the_dealer": True},
}


@dataclass(frozen=True)
class Rules:
    """The house rules of a game. The defaults are the `basic` preset."""

    going_alone: bool = False
    stick_the_dealer: bool = False
    canadian_loner: bool = False
    must_hold_trump: bool = False
    may_discard_upcard: bool = False
    loner_lead: Literal["dealer", "loner"] = "dealer"
    loner_euchre_points: int = 2
    target_score: int = 10
    hands: int | None = None

    def __post_init__(self) -> None:
        for name in SWITCHES:
            if not isinstance(getattr(self, name), bool):
                raise RulesError(f"{name} must be true or false, not {getattr(self, name)!r}.")
        if self.loner_lead not in ("dealer", "loner"):
            raise RulesError(f"loner_lead must be 'dealer' or 'loner', not {self.loner_lead!r}.")
        if self.loner_euchre_points not in (2, 4):
            raise RulesError(
                f"loner_euchre_points must be 2 or 4, not {self.loner_euchre_points!r}."
            )
        for name in ("loner_euchre_points", "target_score", "hands"):
            value = getattr(self, name)
            if value is None and name == "hands":
                continue
            whole = isinstance(value, Integral) and not isinstance(value, bool)
            if not (whole and 1 <= value <= MAX_GAME_LENGTH):
                raise RulesError(
                    f"{name} must be a whole number from 1 to {MAX_GAME_LENGTH}, not {value!r}."
                )
            object.__setattr__(self, name, int(value))
        if self.canadian_loner and not self.going_alone:
            raise RulesError(
                "canadian_loner makes the dealer's partner go alone, but going_alone is off. "
                "Turn going_alone on, or canadian_loner off."
            )

    @classmethod
    def preset(cls, name: str) -> Rules:
        """The rules called `basic`, `standard` or `tournament`."""
        key = str(name).strip().lower()
        if key not in PRESETS:
            raise RulesError(f"Unknown rules preset {name!r}. {nearest_hint(key, PRESETS)}")
        return cls(**PRESETS[key])

    @classmethod
    def of(cls, rules: RulesLike) -> Rules:
        """Rules from a preset's name, a mapping of fields, a `Rules`, or None for `basic`."""
        if rules is None:
            return cls()
        if isinstance(rules, Rules):
            return rules
        if not isinstance(rules, Mapping):
            return cls.preset(rules)
        names = [field.name for field in fields(cls)]
        for key in rules:
            if key not in names:
                raise RulesError(f"Unknown house rule {key!r}. {nearest_hint(key, names)}")
        return cls(**rules)

    def changes(self) -> dict[str, Any]:
        """The fields that differ from `basic`."""
        values = {field: getattr(self, field.name) for field in fields(self)}
        return {field.name: value for field, value in values.items() if value != field.default}

    @property
    def name(self) -> str:
        """The preset's name if these rules are one, or else a list of the house rules."""
        changes = self.changes()
        for name, preset in PRESETS.items():
            if changes == preset:
                return name
        return ", ".join(key if on is True else f"{key}={on}" for key, on in changes.items())

    def packed(self) -> tuple[int, ...]:
        """These rules as the value of a table's `rules` field."""
        switches = (getattr(self, name) for name in SWITCHES)
        return (
            self.target_score,
            self.hands or 0,
            *switches,
            self.loner_lead == "loner",
            self.loner_euchre_points,
        )

    @classmethod
    def unpacked(cls, record: Any) -> Rules:
        """The rules held in a table's `rules` field."""
        return cls(
            **{name: bool(record[name]) for name in SWITCHES},
            loner_lead="loner" if record["lead_left_of_loner"] else "dealer",
            loner_euchre_points=int(record["loner_euchre_points"]),
            target_score=int(record["target_score"]),
            hands=int(record["hands"]) or None,
        )


SWITCHES = tuple(field.name for field in fields(Rules) if isinstance(field.default, bool))

RulesLike: TypeAlias = Rules | str | Mapping[str, Any] | None
