"""The built-in network, as it learns."""

from collections.abc import Sequence

from torch import Tensor

from euchre_agents.network.inputs import find_encoder, questions_of
from euchre_agents.network.policy import BELIEFS, Design, Policy, without_beliefs
from euchre_agents.network.trainable.inputs import Context, Inputs
from euchre_agents.network.trainable.network import Network
from euchre_agents.network.trainable.sparse_mlp import SparseMLP
from euchre_agents.support.tensor_file import Arrays, filed_under, section


class BuiltInNetwork(Network):
    """`belief_sizes` are used only if the encoder has a belief network."""

    who = "The built-in network"

    def __init__(
        self, design: Design, context: Context, sizes: Sequence[int], belief_sizes: Sequence[int]
    ) -> None:
        super().__init__()
        self.design, self.context, self.encoder = design, context, find_encoder(design["encoder"])
        self.actor = SparseMLP(sizes, self.encoder, tie_loners=design.get("tie_loners", True))
        self.beliefs = None
        if self.encoder.has_beliefs:
            self.beliefs = SparseMLP(belief_sizes, questions_of(self.encoder))
        self.to(context.ranks.device)

    def outputs(self, inputs: Inputs) -> tuple[Tensor, None]:
        return inputs.by_action(self.by_choice(inputs)), None

    def by_choice(self, inputs: Inputs) -> Tensor:
        if self.beliefs and self.encoder.name not in inputs.known_codes:
            return self.actor.by_choice(self.policy().encode(inputs.views), self.context)
        return self.actor.by_choice(inputs.codes(self.encoder), self.context)

    def policy(self) -> Policy:
        return Policy(self.arrays(), None, self.encoder.name, self.actor.tie_loners)

    def arrays(self) -> Arrays:
        beliefs = self.beliefs.arrays() if self.beliefs else {}
        return self.actor.arrays() | filed_under(BELIEFS, beliefs)

    def load_arrays(self, arrays: Arrays) -> None:
        self.actor.load_arrays(without_beliefs(arrays))
        if self.beliefs and (beliefs := section(arrays, BELIEFS)):
            self.beliefs.load_arrays(beliefs)
