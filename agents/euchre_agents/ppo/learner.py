"""The actor, the critic and their optimisers: one PPO update at a time."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from euchre_agents.network.policy import Policy
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.errors import TrainingStopped
from euchre_agents.ppo.losses import Figures, actor_loss, critic_loss
from euchre_agents.ppo.machine import SecondThread, has_fast_bfloat16
from euchre_agents.ppo.model import Network
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.rollout import Decisions
from euchre_agents.tensor_file import Arrays


class Learner:
    def __init__(self, config: Config, ranks: Ranks, saved: Arrays | None = None) -> None:
        """`saved` is a `state()`, or only the actor's part of one."""
        self.config, self.ranks, saved = config, ranks, saved or {}
        self.bfloat16 = config.precision == "bfloat16" or (
            config.precision == "auto" and has_fast_bfloat16(ranks.device)
        )
        actor = section(saved, "actor")
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(config.seed)
            self.actor = Network(Policy(actor).sizes if actor else config.network.actor)
            self.critic = Network(config.network.critic, True, config.network.critic_sees_hands)
        self.networks = {"actor": self.actor, "critic": self.critic}
        self.optimizers = {
            name: torch.optim.AdamW(
                network.to(ranks.device).parameters(),
                betas=(0.9, 0.99),
                eps=config.ppo.eps,
                weight_decay=config.ppo.wd,
                fused=True,
            )
            for name, network in self.networks.items()
        }
        self._restore(saved)

    def policy(self) -> Policy:
        weights = self.actor.arrays()
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise TrainingStopped.not_finite("A weight")
        return Policy(weights)

    def update(self, batches: Sequence[Decisions], step: int, second: SecondThread) -> Figures:
        """Learn from one rollout. The actor trails the critic by a minibatch, on another thread."""
        ppo = self.config.ppo
        left = min(1.0, (1 - step / self.config.total_steps) / (1 - ppo.hold))
        entropy_weight = ppo.entropy_end + (ppo.entropy_start - ppo.entropy_end) * left**2

        warmup = min(ppo.critic_warmup, self.config.total_steps // 5)

        def train_actor(batch: Decisions, weights: Tensor) -> Figures:
            with self._precision():
                loss, figures = actor_loss(
                    self.actor,
                    batch,
                    weights,
                    ppo.clip,
                    entropy_weight,
                    ppo.bid_floor * left**2,
                    ppo.loner_bonus * left**4,
                )
            self._descend("actor", loss, ppo.learning_rate * left)
            return figures

        reports: list[Figures] = []
        pending: list[Future[Figures]] = []
        for batch in list(batches) * ppo.epochs:
            with self._precision():
                loss, weights, figures = critic_loss(self.critic, batch, ppo)
            if self.config.start_from is None or step >= warmup:
                pending.append(second.submit(train_actor, batch, weights))
            self._descend("critic", loss, ppo.critic_learning_rate * left)
            reports.append(figures)
        reports += [future.result() for future in pending]
        schedule = {"learning_rate": ppo.learning_rate * left, "entropy_weight": entropy_weight}
        return _averaged(reports) | {f"ppo/{name}": value for name, value in schedule.items()}

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.ranks.device.type, torch.bfloat16, enabled=self.bfloat16)

    def _descend(self, name: str, loss: Tensor, learning_rate: float) -> None:
        parameters, optimizer = list(self.networks[name].parameters()), self.optimizers[name]
        gradients = torch.autograd.grad(loss, parameters)
        self.ranks.average(gradients)
        norm = torch.stack([gradient.view(-1) @ gradient.view(-1) for gradient in gradients])
        length = norm.sum().sqrt().item()
        if not length < float("inf"):
            raise TrainingStopped.not_finite(f"The {name}'s loss")
        for parameter, gradient in zip(parameters, gradients, strict=True):
            if length > self.config.ppo.max_grad_norm:
                gradient *= self.config.ppo.max_grad_norm / length
            parameter.grad = gradient
        optimizer.param_groups[0]["lr"] = learning_rate
        optimizer.step()
        optimizer.zero_grad()

    def state(self) -> Arrays:
        arrays = {}
        for name, network in self.networks.items():
            arrays |= {f"{name}/{key}": array for key, array in network.arrays().items()}
            for index, moments in self.optimizers[name].state_dict()["state"].items():
                for key, value in moments.items():
                    arrays[f"{name}_adam/{index}/{key}"] = value.cpu().numpy().copy()
        return arrays

    def _restore(self, arrays: Arrays) -> None:
        for name, network in self.networks.items():
            if weights := section(arrays, name):
                network.load_arrays(weights)
            moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
            for path, array in section(arrays, f"{name}_adam").items():
                index, key = path.split("/")
                moments[int(index)][key] = torch.tensor(array)
            optimizer = self.optimizers[name]
            optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(moments)})


def section(arrays: Arrays, name: str) -> Arrays:
    """The arrays filed under `name/`, with that prefix removed."""
    prefix = f"{name}/"
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


def _averaged(reports: Sequence[Figures]) -> Figures:
    tags = {tag for report in reports for tag in report}
    return {tag: fmean(report[tag] for report in reports if tag in report) for tag in sorted(tags)}
