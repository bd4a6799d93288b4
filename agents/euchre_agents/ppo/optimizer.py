"""A network with its optimisers: Muon for the hidden matrices, and AdamW for the rest."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from euchre_agents.network.policy import Features
from euchre_agents.ppo.config import PPOConfig
from euchre_agents.ppo.errors import TrainingStopped
from euchre_agents.ppo.machine import Workers
from euchre_agents.ppo.muon import muon_direction
from euchre_agents.ppo.networks import Trainable
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.support.tensor_file import Arrays, filed_under, section
from euchre_agents.support.user_code import blamed

_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.99, "eps": 1e-7}
_PIECE = 2**16  # weights that Adam takes at a time, so that threads can share a large matrix


class Trainee:
    """`name` is its place in a checkpoint.

    It calls torch's AdamW as a function, since the optimiser classes take seconds to import.
    """

    def __init__(
        self, name: str, network: Trainable, ppo: PPOConfig, ranks: Ranks, plain_adam: bool = False
    ) -> None:
        self.name, self.network, self.ranks = name, network, ranks
        self.max_grad_norm = ppo.max_grad_norm
        self.weight_decay = 0.0 if plain_adam else ppo.weight_decay
        network.move_to(ranks.device)
        matrices = {id(each) for each in network.matrices() if ppo.muon and not plain_adam}
        learning = [each for each in network.parameters() if each.requires_grad]
        self.muon = [each for each in learning if id(each) in matrices]
        self.adam = [each for each in learning if id(each) not in matrices]
        self.steps = 0
        self.moments = {
            f"{kind}/{index}/{moment}": torch.zeros_like(parameter)
            for kind, parameters, moments in (
                ("muon", self.muon, ["momentum"]),
                ("adam", self.adam, ["exp_avg", "exp_avg_sq"]),
            )
            for index, parameter in enumerate(parameters)
            for moment in moments
        }

    def outputs(self, features: Features, workers: Workers) -> Tensor:
        with self._precision():
            return self.network.outputs(features, workers)

    def descend(self, loss: Tensor, learning_rate: float, workers: Workers) -> None:
        """Take one step down the gradient of `loss`, averaged over the ranks."""
        with blamed(f"{self.network.who}, in its backward pass,"):
            found = torch.autograd.grad(loss, [*self.muon, *self.adam], materialize_grads=True)
        gradients = [gradient.contiguous() for gradient in found]
        self.ranks.average(gradients)
        length = math.sqrt(sum(each.view(-1) @ each.view(-1) for each in gradients))
        if not math.isfinite(length):
            raise TrainingStopped.not_finite(f"{self.network.who}: the {self.name}'s loss")
        if (excess := length / self.max_grad_norm) > 1:
            gradients = [gradient / excess for gradient in gradients]

        jobs: list[Callable[[], None]] = [
            partial(self._muon_step, index, gradient, learning_rate)
            for index, gradient in enumerate(gradients[: len(self.muon)])
        ]
        pieces = self._adam_pieces(gradients[len(self.muon) :])
        for some in workers.shares(len(pieces), least=2):
            jobs.append(partial(self._adam_step, pieces[some], learning_rate))
        (workers if self.ranks.device.type == "cpu" else Workers()).map(lambda job: job(), jobs)
        self.steps += 1

    def state(self) -> Arrays:
        moments = {f"{self.name}_{key}": value for key, value in self.moments.items()}
        moments[f"{self.name}_adam/0/step"] = torch.tensor(self.steps)
        arrays = {key: value.cpu().numpy().copy() for key, value in moments.items()}
        return arrays | filed_under(self.name, self.network.arrays())

    def restore(self, arrays: Arrays) -> None:
        """Take whatever `arrays` has of a `state()`."""
        if weights := section(arrays, self.name):
            self.network.load_arrays(weights)
        self.steps = int(arrays.get(f"{self.name}_adam/0/step", 0))
        for key, moment in self.moments.items():
            if (saved := arrays.get(f"{self.name}_{key}")) is not None:
                moment.copy_(torch.tensor(saved))

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.ranks.device.type, torch.bfloat16, enabled=self.ranks.bfloat16)

    def _muon_step(self, index: int, gradient: Tensor, learning_rate: float) -> None:
        with self._precision():
            direction = muon_direction(gradient, self.moments[f"muon/{index}/momentum"])
        matrix = self.muon[index].detach()
        matrix.mul_(1 - learning_rate * self.weight_decay).sub_(direction, alpha=learning_rate)

    def _adam_pieces(self, gradients: list[Tensor]) -> list[tuple[Tensor, ...]]:
        """Pieces of the weights, each with its gradient and two moments. The cuts never vary."""
        pieces: list[tuple[Tensor, ...]] = []
        for index, (parameter, gradient) in enumerate(zip(self.adam, gradients, strict=True)):
            moments = (self.moments[f"adam/{index}/{name}"] for name in ("exp_avg", "exp_avg_sq"))
            whole = parameter.detach(), gradient, *moments
            if parameter.is_cpu and parameter.is_contiguous() and parameter.numel() > _PIECE:
                pieces += zip(*(each.view(-1).split(_PIECE) for each in whole), strict=True)
            else:
                pieces.append(whole)
        return pieces

    def _adam_step(self, pieces: list[tuple[Tensor, ...]], learning_rate: float) -> None:
        if not pieces:
            return
        weights, gradients, means, squares = map(list, zip(*pieces, strict=True))
        steps = list(torch.full([len(pieces)], float(self.steps), device=self.ranks.device))
        adamw(
            *(weights, gradients, means, squares, [], steps),
            lr=learning_rate,
            weight_decay=self.weight_decay,
            fused=True,
            amsgrad=False,
            maximize=False,
            **_ADAM,
        )
