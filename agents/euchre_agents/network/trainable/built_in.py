"""The built-in network as it learns. Its belief network and a critic have the same layers."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from euchre_agents.network.code import MAX_CHOICES, Codes, checked_codes
from euchre_agents.network.inputs import Encoder, find_encoder, questions_of
from euchre_agents.network.policy import BELIEFS, Design, Policy, without_beliefs
from euchre_agents.network.trainable.gradients import compiled_outputs
from euchre_agents.network.trainable.inputs import Context, Inputs
from euchre_agents.network.trainable.network import Network
from euchre_agents.support.tensor_file import Arrays, filed_under, section
from euchre_agents.support.threads import Workers
from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_ACTIONS
from euchre_env.errors import EuchreError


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


class SparseMLP(nn.Module):
    """A multilayer perceptron on an encoder's codes. A critic's has one more output, the value.

    `forward` defines it, and runs on a GPU. On a CPU, kernels give the same numbers faster.
    """

    def __init__(
        self, sizes: Sequence[int], encoder: Encoder, critic: bool = False, tie_loners: bool = True
    ) -> None:
        super().__init__()
        self.encoder, self.tie_loners, self._checked = encoder, tie_loners, False
        self.columns = encoder.max_choices + critic  # of `by_choice`
        inputs, traits = encoder.num_inputs, encoder.num_traits
        self.input = nn.Parameter(0.05 * torch.randn(inputs, sizes[0]))
        self.traits = nn.Parameter(0.02 * torch.randn(traits, sizes[-1])) if traits else None
        self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.output = nn.Linear(sizes[-1], self.encoder.num_outputs + critic)
        nn.init.normal_(self.output.weight, std=0.01)
        nn.init.zeros_(self.output.bias)

    def forward(self, codes: Codes) -> Tensor:
        active = np.arange(codes["inputs"].shape[1]) < codes["size"][:, None]
        units = _sum_of_rows(self.input, codes["inputs"], active, codes["amounts"]).relu()
        for layer in self.hidden:
            units = layer(units).relu()
        with torch.autocast(units.device.type, enabled=False):  # logits need float32
            units = units.float()
            outputs: Tensor = self.output(units)
            if self.tie_loners:
                outputs[:, CALL_ALONE:NUM_ACTIONS] += outputs[:, CALL:CALL_ALONE].clone()
            if self.traits is None:
                return outputs
            active = _is_choice(codes, MAX_CHOICES)[..., None]
            amounts = codes["trait_amounts"]
            moves = _sum_of_rows(self.traits, codes["traits"], active, amounts).relu()
            numbers = _tensor(codes["outputs"][:, :MAX_CHOICES], units)
            return outputs.scatter_add(1, numbers, (moves * units[:, None]).sum(2))

    def by_choice(self, codes: Codes, context: Context) -> Tensor:
        """Each choice's output, then zeros, then a critic's value."""
        if self.input.device.type != "cpu":
            with context.ranks.autocast():
                return self.by_choice_in_torch(codes)
        codes = checked_codes(codes, self.encoder.code)
        if not self._checked:
            self._check_kernels(codes[:64])
        return compiled_outputs(self, codes, context.workers)

    def by_choice_in_torch(self, codes: Codes) -> Tensor:
        outputs, choices = self(codes), self.encoder.max_choices
        by_choice = outputs.gather(1, _tensor(codes["outputs"][:, :choices], outputs))
        by_choice = by_choice * _tensor(_is_choice(codes, choices), outputs)
        return torch.cat([by_choice, outputs[:, self.encoder.num_outputs :]], dim=1)

    def matrices(self) -> list[nn.Parameter]:
        """The hidden layers' weights, which Muon may optimise."""
        return [parameter for parameter in self.hidden.parameters() if parameter.ndim == 2]

    def arrays(self) -> Arrays:
        """A copy of the weights."""
        return {name: value.cpu().clone().numpy() for name, value in self.state_dict().items()}

    def load_arrays(self, arrays: Arrays) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})

    @torch.no_grad()
    def _check_kernels(self, codes: Codes) -> None:
        """So that an edit to `forward` is never silently left out of the policy that plays."""
        with torch.autocast("cpu", enabled=False):
            ours = compiled_outputs(self, codes, Workers())
            theirs = self.by_choice_in_torch(codes)
        if len(codes) and (ours - theirs).abs().max() > 1e-3 * theirs.abs().max():
            raise EuchreError(
                "SparseMLP.forward no longer computes what the kernels in network/layers.py do. "
                "To train another architecture, name it in network.module: see docs/extending.md."
            )
        self._checked = True


def _sum_of_rows(weight: Tensor, numbers: Codes, listed: Codes, amounts: Codes) -> Tensor:
    """For each list in `numbers`, the sum of those rows of `weight`, each times its amount."""
    listed = listed & (numbers < len(weight))  # a richer encoder's extra inputs are not read
    sizes = listed.sum(axis=-1).ravel()
    rows, starts = _tensor(numbers[listed], weight), _tensor(sizes.cumsum() - sizes, weight)
    scales = torch.as_tensor(amounts[listed], device=weight.device) if amounts.size else None
    sums = embedding_bag(rows, weight, starts, mode="sum", per_sample_weights=scales)
    return sums.view(*numbers.shape[:-1], weight.shape[1])


def _is_choice(codes: Codes, columns: int) -> Codes:
    return np.asarray(np.arange(columns) < codes["choices"][:, None])


def _tensor(whole_numbers: Codes, beside: Tensor) -> Tensor:
    return torch.as_tensor(whole_numbers.astype(np.int64), device=beside.device)
