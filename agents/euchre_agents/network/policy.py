"""A policy: what plays, in rollouts and as a bot."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.network import layers
from euchre_agents.network.beliefs import add_beliefs
from euchre_agents.network.code import MAX_CHOICES, Codes, checked_codes
from euchre_agents.network.inputs import Encoder, find_encoder, questions_of
from euchre_agents.network.layers import layer_sizes
from euchre_agents.support.tensor_file import Arrays, checksum, filed_under, section
from euchre_env.engine.chance import mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Floats, Tables
from euchre_env.errors import EuchreError

BELIEFS = "beliefs"  # the section of a policy's weights that holds its belief network

Encoded: TypeAlias = NDArray[Any]  # a record for each view, in whatever form the policy reads
Design: TypeAlias = dict[str, Any]  # all that, with the weights, makes a policy; stored as JSON


class AnyPolicy(ABC):
    """Gives a probability to each *choice*: each legal move, in the order of their ids."""

    weights: Arrays
    design: Design
    info: dict[str, Any]  # what its file says of it, such as `steps` and `rules`
    encoder: Encoder | None = None  # if `encode` gives an encoder's codes, and not the views
    suits_threads = True  # whether a rollout's tables may be shared out among threads

    def encode(self, views: Tables) -> Encoded:
        """What `probabilities` takes. Each view must be that of the seat to act."""
        return views

    @abstractmethod
    def probabilities(self, codes: Encoded) -> Floats:
        """A row for each view and a column for each of its choices, padded with zeros."""

    @property
    def temperature(self) -> float:
        """How its learner meant it to play: 0 for its likeliest move, 1 to sample."""
        return float(self.info.get("temperature", 0))

    @cached_property
    def sha256(self) -> str:
        """Identifies the policy, whichever file it came from."""
        return checksum(self.weights, self.design)


class Policy(AnyPolicy):
    """The built-in network, run by kernels and without torch.

    `weights` has the names and shapes of the trainer's torch module, and under `beliefs/`, those
    of a belief network if the encoder asks for one.
    """

    encoder: Encoder
    _belief_layers: layers.Layers | None = None

    def __init__(
        self,
        weights: Arrays,
        info: Mapping[str, Any] | None = None,
        encoder: str | None = None,
        tie_loners: bool = True,
    ) -> None:
        self.weights, self.info = weights, dict(info or {})
        self.encoder = find_encoder(encoder or unnamed_encoder(weights))
        self.design = built_in_design(self.encoder.name, tie_loners)
        own, believer = without_beliefs(weights), section(weights, BELIEFS)
        questions = questions_of(self.encoder)
        beliefs_fit = _fits(believer, questions) if self.encoder.has_beliefs else not believer
        if not (beliefs_fit and _fits(own, self.encoder)):  # kernels check no bounds
            raise EuchreError(
                f"These are not the weights of a policy network with {self.encoder.name} inputs."
            )
        self._layers = layers.packed(own, tie_loners)
        if believer:
            self._belief_layers = layers.packed(believer)
        self.sizes: list[int] = layer_sizes(own)

    def encode(self, views: Tables) -> Codes:
        codes = self.encoder.encode(views)
        if self._belief_layers:
            add_beliefs(views, codes, self._belief_layers)
        return codes

    def probabilities(self, codes: Codes) -> Floats:
        return layers.probabilities(checked_codes(codes, self.encoder.code), self._layers)


class MixedPolicy(AnyPolicy):
    """Several policies, of which one is drawn for each hand, in proportion to `shares`.

    A bot keeps no memory. So the draw is keyed on what every seat knows from the deal on, and both
    partners follow one member through the whole hand.
    """

    def __init__(self, members: Sequence[AnyPolicy], shares: Sequence[float]) -> None:
        self.members, self.shares, self.info = list(members), np.divide(shares, sum(shares)), {}
        self.design = {"shares": list(shares), "members": [each.design for each in members]}
        filed = (filed_under(str(number), each.weights) for number, each in enumerate(members))
        self.weights = {name: array for arrays in filed for name, array in arrays.items()}

    def probabilities(self, codes: Tables) -> Floats:
        drawn = np.searchsorted(self.shares.cumsum()[:-1], _draw_for_hand(codes), side="right")
        out = np.empty((len(codes), MAX_CHOICES), np.float32)
        for number in np.unique(drawn):
            member, rows = self.members[number], np.flatnonzero(drawn == number)
            out[rows] = member.probabilities(member.encode(codes.take(rows)))
        return out


@kernel
def _draw_for_hand(views: Tables) -> NDArray[np.float64]:
    draws = np.empty(len(views))
    for row in range(len(views)):
        view = views[row]
        key = mix(mix(mix(view.hands_played, view.score[0]), view.score[1]), view.upcard)
        draws[row] = uniform(mix(mix(key, view.dealer), view.viewer & 1))
    return draws


def built_in_design(encoder: str, tie_loners: bool) -> Design:
    return {"encoder": encoder} if tie_loners else {"encoder": encoder, "tie_loners": False}


def without_beliefs(weights: Arrays) -> Arrays:
    return {name: array for name, array in weights.items() if not name.startswith(f"{BELIEFS}/")}


def _fits(weights: Arrays, encoder: Encoder) -> bool:
    if np.ndim(weights.get("input", 0)) != 2:
        return False
    sizes, outputs = layer_sizes(weights), encoder.num_outputs
    wanted: dict[str, tuple[int, ...]] = {"input": (encoder.num_inputs, sizes[0])}
    for layer, (before, size) in enumerate(pairwise(sizes)):
        wanted |= {f"hidden.{layer}.weight": (size, before), f"hidden.{layer}.bias": (size,)}
    wanted |= {"output.weight": (outputs, sizes[-1]), "output.bias": (outputs,)}
    if encoder.num_traits:
        wanted["traits"] = encoder.num_traits, sizes[-1]
    narrow = all(shape[0] < 2**16 for shape in wanted.values())  # kernels index in 16 bits
    floats = all(getattr(each, "dtype", None) == np.float32 for each in weights.values())
    return {name: np.shape(each) for name, each in weights.items()} == wanted and narrow and floats


def unnamed_encoder(weights: Arrays) -> str:
    """The encoder of weights that come with no name for it, as in a checkpoint of format 1."""
    if section(weights, BELIEFS):
        return "beliefs"
    return "detailed" if "traits" in weights else "plain"
