"""The policy's inputs, computed from a view alone.

A *plain* policy (weights format 1) reads `plain_inputs`. A *detailed* one (format 2) also reads
`clues` and `traits`. Weights files depend on every number in those three modules: a change needs
a new format version, with the old encoding kept beside it.
"""

import numpy as np

from euchre_agents.network.clues import NUM_DETAILED_INPUTS, add_clues
from euchre_agents.network.code import CODE, Code, Codes, live_cards, number_suits
from euchre_agents.network.plain_inputs import NUM_INPUTS, add_plain_inputs
from euchre_agents.network.traits import add_traits
from euchre_env.engine.cards import NONE
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Table, Tables, all_played

__all__ = ["NUM_DETAILED_INPUTS", "NUM_INPUTS", "encode", "encode_for", "encode_views"]


def encode_views(views: Tables, detailed: bool = True) -> Codes:
    """Detailed codes serve any policy. Plain ones are quicker, and only for a plain policy."""
    codes = np.empty(len(views), CODE)
    _encode_views(views, codes, detailed)
    return codes


@kernel
def _encode_views(views: Tables, codes: Codes, detailed: bool) -> None:
    for row in range(len(views)):
        encode_for(views[row], codes[row], detailed)


@kernel
def encode(view: Table, code: Code) -> None:
    """Fill `code`, for any policy, from the view of the seat to act."""
    encode_for(view, code, True)


@kernel
def encode_for(view: Table, code: Code, detailed: bool) -> None:
    code.size = 0
    number_suits(code, view)
    live = 0 if view.trump == NONE else live_cards(view)
    out = live & ~all_played(view) & ~view.hands[view.viewer]
    if detailed and view.trump != NONE:
        add_clues(view, code, out)
    code.clues = code.size
    add_plain_inputs(view, code, live)
    if detailed:
        add_traits(view, code, out)
