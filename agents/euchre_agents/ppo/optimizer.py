"""A network's optimisers: Muon (Jordan et al., 2024) for hidden matrices, and AdamW for the rest.

torch's own Muon always works in bfloat16, which is very slow on processors that lack it.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from euchre_agents.network.trainable.built_in import SparseMLP
from euchre_agents.network.trainable.user_module import ModuleNetwork
from euchre_agents.settings.ppo import PPOConfig
from euchre_agents.support.attributes import KeepsAttributes
from euchre_agents.support.ranks import Ranks
from euchre_agents.support.tensor_file import Arrays

_BETAS, _EPSILON = (0.9, 0.99), 1e-7
_MOMENTS = ("exp_avg", "exp_avg_sq")

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.7750, 2.0315)  # pushes every singular value quickly towards 1


class Optimizer(KeepsAttributes):
    """`plain_adam` does without Muon and weight decay."""

    not_kept = ("by_muon", "by_adam")

    def __init__(
        self,
        network: SparseMLP | ModuleNetwork,
        ppo: PPOConfig,
        ranks: Ranks,
        plain_adam: bool = False,
    ) -> None:
        self.ppo, self.ranks, self.decay = ppo, ranks, 0.0 if plain_adam else ppo.weight_decay
        matrices = {id(each) for each in network.matrices() if ppo.muon and not plain_adam}
        learning = [each for each in network.parameters() if each.requires_grad]
        self.by_muon = [each for each in learning if id(each) in matrices]
        self.by_adam = [each for each in learning if id(each) not in matrices]
        self.momenta = [torch.zeros_like(each) for each in self.by_muon]
        self.adam: Any
        if isinstance(network, SparseMLP):
            self.adam = _BareAdamW(self.by_adam, self.decay)
        else:
            # The fused step walks raw memory, so it needs every tensor to be laid out alike.
            fused = all(each.is_contiguous() and each.is_floating_point() for each in self.by_adam)
            groups = [{"params": self.by_adam}]
            self.adam = torch.optim.AdamW(groups, 0.0, _BETAS, _EPSILON, self.decay, fused=fused)

    def descend(self, loss: Tensor, learning_rate: float) -> None:
        """Take one step down the gradient of `loss`, averaged over the ranks."""
        parameters = [*self.by_muon, *self.by_adam]
        loss.backward()
        self.ranks.average_gradients(parameters)
        nn.utils.clip_grad_norm_(parameters, self.ppo.max_grad_norm)
        self.adam.param_groups[0]["lr"] = learning_rate
        self.adam.step()
        for matrix, momentum in zip(self.by_muon, self.momenta, strict=True):
            assert matrix.grad is not None
            with self.ranks.autocast():
                direction = muon_direction(matrix.grad, momentum)
            decayed = matrix.detach().mul_(1 - learning_rate * self.decay)
            decayed.sub_(direction, alpha=learning_rate)
        for parameter in parameters:
            parameter.grad = None

    def load_format_2(self, arrays: Arrays, name: str) -> None:
        """Take the moments that a checkpoint of format 1 or 2 holds for the network `name`."""
        for index, momentum in enumerate(self.momenta):
            momentum.copy_(torch.tensor(arrays.get(f"{name}_muon/{index}/momentum", 0)))
        steps = float(arrays.get(f"{name}_adam/0/step", 0))
        for index, weights in enumerate(self.by_adam):
            state = self.adam.state[index if isinstance(self.adam, _BareAdamW) else weights]
            state["step"] = torch.tensor(steps, device=weights.device)
            for key in _MOMENTS:
                saved = torch.tensor(arrays.get(f"{name}_adam/{index}/{key}", 0))
                state[key] = torch.empty_like(weights).copy_(saved)


class _BareAdamW(KeepsAttributes):
    """torch's AdamW as a function. Its class would double the time that a run takes to start."""

    not_kept = ("weights",)

    def __init__(self, weights: list[nn.Parameter], decay: float) -> None:
        self.weights, self.param_groups = weights, [{"lr": 0.0, "weight_decay": decay}]
        self.state = [
            {"step": each.new_zeros(())} | {key: torch.zeros_like(each) for key in _MOMENTS}
            for each in weights
        ]

    @torch.no_grad()
    def step(self) -> None:
        gradients: Any = [each.grad for each in self.weights]
        means, squares, steps = ([each[key] for each in self.state] for key in (*_MOMENTS, "step"))
        settings: dict[str, Any] = {"beta1": _BETAS[0], "beta2": _BETAS[1], "eps": _EPSILON}
        settings |= {"fused": True, "amsgrad": False, "maximize": False, **self.param_groups[0]}
        adamw([*self.weights], gradients, means, squares, [], steps, **settings)


def muon_direction(gradient: Tensor, momentum: Tensor) -> Tensor:
    """Momentum, evened out so that weak directions move as far as strong ones.

    It is scaled to the typical size of Adam's step, so that the two can share a learning rate.
    """
    momentum.lerp_(gradient, 1 - _MOMENTUM)
    size: float = 0.2 * max(gradient.shape) ** 0.5
    return size * orthogonalised(gradient.lerp(momentum, _MOMENTUM))


def orthogonalised(matrix: Tensor) -> Tensor:
    """`matrix` with its singular values all brought near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, factor, matrix, beta=linear)
    return matrix
