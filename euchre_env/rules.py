"""House rules and their presets."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, TypeAlias

from euchre_env.errors import RulesError, nearest_hint
from euchre_env.options import is_whole

MAX_GAME_LENGTH = 1000  # points or hands; keeps every score within 16 bits
RANKS = "9TJQKA"

PRESETS: Mapping[str, Mapping[str, Any]] = {
    "basic": {},
    "standard": {"going_alone": True},
    "tournament": {"going_alone": True, "stick_the_dealer": True},
    "two-handed": {"players": 2},
    "mini": {"players": 2, "ranks": "JKA", "tricks": 3},
    "tiny": {"players": 2, "ranks": "JA", "tricks": 3},
}
EITHER_OR = {"loner_euchre_points": (2, 4), "players": (2, 4), "tricks": (3, 5)}
SIZES = ("players", "ranks", "tricks")  # the fields that make a game small
EXACT_INSTEAD = "In mini and tiny, `euchre exploit BOT --exact` finds the better moves."
_SMALL_GAME_BOTS = (
    "Small games are played by random, rules, search:plain=true, your own bots and policies, "
    "and in mini and tiny, optimal."
)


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
    players: int = 4
    ranks: str = RANKS
    tricks: int = 5

    def __post_init__(self) -> None:
        for name in SWITCHES:
            if not isinstance(getattr(self, name), bool):
                raise RulesError(f"{name} must be true or false, not {getattr(self, name)!r}.")
        if self.loner_lead not in ("dealer", "loner"):
            raise RulesError(f"loner_lead must be 'dealer' or 'loner', not {self.loner_lead!r}.")
        for name, (one, other) in EITHER_OR.items():
            if getattr(self, name) not in (one, other):
                raise RulesError(f"{name} must be {one} or {other}, not {getattr(self, name)!r}.")
        for name in (*EITHER_OR, "target_score", "hands"):
            value = getattr(self, name)
            if value is None and name == "hands":
                continue
            if not (is_whole(value) and 1 <= value <= MAX_GAME_LENGTH):
                raise RulesError(
                    f"{name} must be a whole number from 1 to {MAX_GAME_LENGTH}, not {value!r}."
                )
            object.__setattr__(self, name, int(value))
        object.__setattr__(self, "ranks", read_ranks(self.ranks))
        self._check_agreement()

    def _check_agreement(self) -> None:
        if 4 * len(self.ranks) <= self.players * self.tricks:
            raise RulesError(
                f"ranks {self.ranks!r} make a deck of {4 * len(self.ranks)} cards, but "
                f"{self.players} hands of {self.tricks} and an upcard need "
                f"{self.players * self.tricks + 1}. Add ranks, or lower players or tricks."
            )
        if self.going_alone and self.players == 2:
            raise RulesError("With 2 players nobody has a partner. Turn going_alone off.")
        if self.canadian_loner and not self.going_alone:
            raise RulesError(
                "canadian_loner makes the dealer's partner go alone, but going_alone is off. "
                "Turn going_alone on, or canadian_loner off."
            )

    @classmethod
    def preset(cls, name: str) -> Rules:
        """The rules of one of `PRESETS`, such as `standard` or `mini`."""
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

    def to_dict(self) -> dict[str, Any]:
        """The fields by name, for JSON. Only a small game states its size."""
        left_out = () if self.is_small else SIZES
        return {key: value for key, value in asdict(self).items() if key not in left_out}

    @property
    def is_small(self) -> bool:
        """Whether the game has fewer players, cards or tricks than the full one."""
        return (self.players, self.ranks, self.tricks) != (4, RANKS, 5)

    def require_full_game(self, who: str, instead: str = _SMALL_GAME_BOTS) -> None:
        """Refuse a small game in the name of `who`. `instead` says what can play it."""
        if self.is_small:
            raise RulesError(
                f"{who} knows only the full game (4 players, 24 cards and 5 tricks), "
                f"not {self.name!r}. {instead}"
            )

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
            self.players == 2,
            self.tricks == 3,
            sum(1 << bit for bit, rank in enumerate(RANKS) if rank not in self.ranks),
            self.target_score,
            self.hands or 0,
            *switches,
            self.loner_lead == "loner",
            self.loner_euchre_points,
        )

    @classmethod
    def unpacked(cls, record: Any) -> Rules:
        """The rules held in a table's `rules` field."""
        missing = int(record["missing_ranks"])
        return cls(
            **{name: bool(record[name]) for name in SWITCHES},
            loner_lead="loner" if record["lead_left_of_loner"] else "dealer",
            loner_euchre_points=int(record["loner_euchre_points"]),
            target_score=int(record["target_score"]),
            hands=int(record["hands"]) or None,
            players=2 if record["two_handed"] else 4,
            ranks="".join(rank for bit, rank in enumerate(RANKS) if not missing >> bit & 1),
            tricks=3 if record["three_tricks"] else 5,
        )


def read_ranks(ranks: object) -> str:
    """Ranks as people write them, such as `a k j` or `[10, "J", "A"]`, as letters in order."""
    if ranks is RANKS:
        return RANKS
    text = " ".join(map(str, ranks)) if isinstance(ranks, list | tuple) else str(ranks)
    letters = re.sub(r"[\s,]", "", text.upper().replace("10", "T"))
    known = "".join(rank for rank in RANKS if rank in letters)
    if len(known) != len(letters) or "J" not in known:
        raise RulesError(
            f"ranks must be some of {RANKS}, each once and J among them, such as 'JKA', "
            f"not {ranks!r:.80}."
        )
    return known


SWITCHES = tuple(field.name for field in fields(Rules) if isinstance(field.default, bool))

RulesLike: TypeAlias = Rules | str | Mapping[str, Any] | None
