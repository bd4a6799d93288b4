"""The ways to turn a view into the built-in network's inputs, each under a name.

A weights file names its encoder and depends on every number that it gives, so an encoder never
changes once weights are stored with it. A new input is a new encoder: see docs/extending.md.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from euchre_agents.analysis.win_chance import Chances, typical_chances
from euchre_agents.network.beliefs import NUM_BELIEF_INPUTS, NUM_BELIEF_TRAITS, NUM_FACTS
from euchre_agents.network.clues import NUM_DETAILED_INPUTS, add_clues
from euchre_agents.network.code import (
    CODE,
    GRADED_CODE,
    MAX_CHOICES,
    MAX_QUESTIONS,
    Code,
    Codes,
    clear_amounts,
    live_cards,
    number_suits,
)
from euchre_agents.network.lean import NUM_LEAN_INPUTS, NUM_LEAN_TRAITS, add_lean_inputs
from euchre_agents.network.plain_inputs import NUM_INPUTS, add_plain_inputs, list_choices
from euchre_agents.network.stakes import NUM_STAKE_INPUTS, add_stakes
from euchre_agents.network.traits import NUM_TRAITS, add_traits
from euchre_env.engine.cards import NONE, NUM_ACTIONS
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Table, Tables
from euchre_env.engine.views import cards_out
from euchre_env.errors import EuchreError, nearest_hint


@dataclass(frozen=True)
class Encoder:
    name: str
    write: Callable[[Tables, Codes], None]  # fills a code for each view of a seat to act
    num_inputs: int
    num_traits: int = 0
    code: np.dtype[Any] = CODE
    # Encoders that number their inputs as this one does, so that their weights can start it off.
    extends: tuple[str, ...] = ()
    has_beliefs: bool = False  # if so, the policy adds its belief network's answers to each code
    num_outputs: int = NUM_ACTIONS
    max_choices: int = MAX_CHOICES

    def encode(self, views: Tables) -> Codes:
        codes = np.empty(len(views), self.code)
        self.write(views, codes)
        return codes


_OURS = ("plain", "detailed", "brief", "lean", "beliefs")
_ENCODERS: dict[str, Encoder] = {}


def register(encoder: Encoder) -> Encoder:
    """Let configs and weights files name `encoder`."""
    if encoder.name in _ENCODERS and encoder.name in _OURS:
        raise EuchreError(f"Stored weights depend on {encoder.name!r}. Choose another name.")
    _ENCODERS[encoder.name] = encoder
    return encoder


def find_encoder(name: str) -> Encoder:
    if name not in _ENCODERS:
        raise EuchreError(
            f"There is no encoder {name!r:.80}. {nearest_hint(name, _ENCODERS)} "
            "An encoder of your own must be registered first."
        )
    return _ENCODERS[name]


@kernel
def _begin(view: Table, code: Code) -> int:
    """Empty `code` and number its suits. Returns the live cards, once there is a trump."""
    code.size = 0
    number_suits(code, view)
    return 0 if view.trump == NONE else live_cards(view)


@kernel
def _write_plain(views: Tables, codes: Codes) -> None:
    for row in range(len(views)):
        add_plain_inputs(views[row], codes[row], _begin(views[row], codes[row]), True)


@kernel
def _write_detailed(views: Tables, codes: Codes, history: bool) -> None:
    for row in range(len(views)):
        view, code = views[row], codes[row]
        live, out = _begin(view, code), cards_out(view)
        if view.trump != NONE:
            add_clues(view, code, out, history)
        add_plain_inputs(view, code, live, history)
        add_traits(view, code, out)


@kernel
def _write_lean(views: Tables, codes: Codes) -> None:
    for row in range(len(views)):
        list_choices(views[row], codes[row], _begin(views[row], codes[row]))
        add_lean_inputs(views[row], codes[row])


@kernel
def _write_with_stakes(views: Tables, codes: Codes, chances: Chances) -> None:
    for row in range(len(views)):
        clear_amounts(codes[row])
        _write_detailed(views[row : row + 1], codes[row : row + 1], True)
        add_stakes(views[row], codes[row], chances)


def _write_believing(views: Tables, codes: Codes) -> None:
    _write_with_stakes(views, codes, typical_chances())


PLAIN = register(Encoder("plain", _write_plain, NUM_INPUTS))
_SIZES = NUM_DETAILED_INPUTS, NUM_TRAITS
DETAILED = register(Encoder("detailed", partial(_write_detailed, history=True), *_SIZES))
# As `detailed`, without an input for each card played. A short run cannot learn to read those.
BRIEF = register(Encoder("brief", partial(_write_detailed, history=False), *_SIZES))
# Fewer inputs, and coarser, which a short run learns most from.
LEAN = register(Encoder("lean", _write_lean, NUM_LEAN_INPUTS, NUM_LEAN_TRAITS))
# As `detailed`, with what is at stake, and who is likely to hold what.
BELIEVING = register(
    Encoder(
        "beliefs",
        _write_believing,
        NUM_BELIEF_INPUTS,
        NUM_BELIEF_TRAITS,
        GRADED_CODE,
        extends=("detailed", "brief"),
        has_beliefs=True,
    )
)


def questions_of(encoder: Encoder) -> Encoder:
    """The shape of `encoder`'s belief network, which reads the codes that `beliefs.ask` makes."""
    return replace(
        encoder,
        num_inputs=NUM_STAKE_INPUTS,
        num_traits=0,
        num_outputs=NUM_FACTS,
        max_choices=MAX_QUESTIONS,
    )
