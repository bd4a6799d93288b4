"""The ways to turn a view into the built-in network's inputs, each under a name.

A weights file names its encoder and depends on every number that it gives, so an encoder never
changes once weights are stored with it. A new input is a new encoder: see docs/extending.md.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from euchre_agents.network.clues import NUM_DETAILED_INPUTS, add_clues
from euchre_agents.network.code import CODE, Code, Codes, cards_out, live_cards, number_suits
from euchre_agents.network.plain_inputs import NUM_INPUTS, add_plain_inputs
from euchre_agents.network.traits import NUM_TRAITS, add_traits
from euchre_env.engine.cards import NONE
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Table, Tables
from euchre_env.errors import EuchreError, nearest_hint
from euchre_env.position import checked_views


@dataclass(frozen=True)
class Encoder:
    name: str
    write: Callable[[Tables, Codes], None]  # fills a code for each view of a seat to act
    num_inputs: int
    num_traits: int = 0

    def encode(self, views: Tables) -> Codes:
        codes = np.empty(len(views), CODE)
        self.write(views, codes)
        return codes


_ENCODERS: dict[str, Encoder] = {}


def register(encoder: Encoder) -> Encoder:
    """Let configs and weights files name `encoder`."""
    if encoder.name in ("plain", "detailed", "brief") and encoder.name in _ENCODERS:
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
        live = _begin(view, code)
        out = cards_out(view, live)
        if view.trump != NONE:
            add_clues(view, code, out, history)
        add_plain_inputs(view, code, live, history)
        add_traits(view, code, out)


PLAIN = register(Encoder("plain", _write_plain, NUM_INPUTS))
_SIZES = NUM_DETAILED_INPUTS, NUM_TRAITS
DETAILED = register(Encoder("detailed", partial(_write_detailed, history=True), *_SIZES))
# As `detailed`, without an input for each card played. A short run cannot learn to read those.
BRIEF = register(Encoder("brief", partial(_write_detailed, history=False), *_SIZES))


def encode_views(views: Tables, detailed: bool = True) -> Codes:
    """The codes of views, which are checked first. Detailed codes serve a plain policy too."""
    return (DETAILED if detailed else PLAIN).encode(checked_views(views))
