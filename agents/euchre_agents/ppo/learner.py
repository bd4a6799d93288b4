"""The actor, the critic if there is one, and their optimisers: one PPO update at a time."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from euchre_agents.network.policy import Policy
from euchre_agents.ppo.config import Config, PPOConfig
from euchre_agents.ppo.errors import TrainingStopped
from euchre_agents.ppo.losses import Bonuses, Figures, actor_loss, critic_loss
from euchre_agents.ppo.machine import SecondThread, has_fast_bfloat16
from euchre_agents.ppo.model import Network
from euchre_agents.ppo.muon import Muon
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.replays import ReplayedDecisions
from euchre_agents.ppo.rollout import Decisions
from euchre_agents.ppo.rounded_policy import RoundedPolicy
from euchre_agents.tensor_file import Arrays

_LONER_STEPS = 5_000_000  # by when lone hands are played well enough to need no bonus


class Learner:
    def __init__(self, config: Config, ranks: Ranks, saved: Arrays | None = None) -> None:
        """`saved` is a `state()`, or only the actor's part of one."""
        self.config, self.ranks, saved = config, ranks, saved or {}
        self.bfloat16 = config.precision == "bfloat16" or (
            config.precision == "auto" and has_fast_bfloat16(ranks.device)
        )
        actor = Policy(weights) if (weights := section(saved, "actor")) else None
        sizes = actor.sizes if actor else config.network.actor
        detailed = actor.detailed if actor else config.network.detailed
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(config.seed)
            self.actor = Network(sizes, detailed=detailed)
            self.networks = {"actor": self.actor}
            if not config.replays.enabled:
                self.critic = Network(config.network.critic, True, config.network.critic_sees_hands)
                self.networks["critic"] = self.critic
        self.optimizers = {
            name: _optimizers(network.to(ranks.device), config.ppo, self.bfloat16)
            for name, network in self.networks.items()
        }
        self._restore(saved)

    def policy(self) -> Policy:
        weights = self.actor.arrays()
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise TrainingStopped.not_finite("A weight")
        return Policy(weights)

    def player(self) -> Policy:
        """The policy in the form that plays a rollout fastest."""
        rounded = self.bfloat16 and self.ranks.device.type == "cpu"
        return RoundedPolicy(self.policy()) if rounded else self.policy()

    def update(self, batches: Sequence[Decisions], step: int, second: SecondThread) -> Figures:
        """Learn from one rollout."""
        ppo = self.config.ppo
        left = min(1.0, (1 - step / self.config.total_steps) / (1 - ppo.hold))
        bonuses = Bonuses(
            entropy=ppo.entropy_end + (ppo.entropy_start - ppo.entropy_end) * left**2,
            bid_floor=ppo.bid_floor * left**2,
            loner=ppo.loner_bonus
            * max(0, 1 - step / min(_LONER_STEPS, self.config.total_steps / 2)),
        )
        batches = list(batches) * ppo.epochs
        if self.config.replays.enabled:
            reports = self._learn_from_replays(batches, bonuses, left, second)
        else:
            reports = self._learn_with_critic(batches, bonuses, left, second, step)
        schedule = {"learning_rate": ppo.learning_rate * left, "entropy_weight": bonuses.entropy}
        return _averaged(reports) | {f"ppo/{name}": value for name, value in schedule.items()}

    def _learn_with_critic(
        self,
        batches: Sequence[Decisions],
        bonuses: Bonuses,
        left: float,
        second: SecondThread,
        step: int,
    ) -> list[Figures]:
        """The actor trails the critic by a minibatch, on another thread."""
        ppo = self.config.ppo
        warmup = min(ppo.critic_warmup, self.config.total_steps // 5)

        def train_actor(batch: Decisions, weights: Tensor) -> Figures:
            with self._precision():
                loss, figures = actor_loss(self.actor, batch, weights, ppo.clip, bonuses)
            self._descend("actor", _gradients(loss, self.actor), ppo.learning_rate * left)
            return figures

        reports: list[Figures] = []
        pending: list[Future[Figures]] = []
        for batch in batches:
            with self._precision():
                loss, weights, figures = critic_loss(self.critic, batch, ppo)
            if self.config.start_from is None or step >= warmup:
                pending.append(second.submit(train_actor, batch, weights))
            self._descend("critic", _gradients(loss, self.critic), ppo.critic_learning_rate * left)
            reports.append(figures)
        return reports + [future.result() for future in pending]

    def _learn_from_replays(
        self, batches: Sequence[Decisions], bonuses: Bonuses, left: float, second: SecondThread
    ) -> list[Figures]:
        """Each thread takes half of every minibatch."""
        ppo, reports = self.config.ppo, list[Figures]()

        def half_gradients(half: Decisions) -> tuple[Sequence[Tensor], Figures]:
            assert isinstance(half, ReplayedDecisions)
            batch, counts = half.thinned()
            weights = torch.as_tensor(batch.weights, device=self.ranks.device)
            with self._precision():
                loss, figures = actor_loss(self.actor, batch, weights, ppo.clip, bonuses, counts)
            return _gradients(loss / 2, self.actor), figures

        for batch in batches:
            first, last = batch.split(2)
            pending = second.submit(half_gradients, first)
            gradients, figures = half_gradients(last)
            others, other_figures = pending.result()
            for gradient, other in zip(gradients, others, strict=True):
                gradient += other
            self._descend("actor", gradients, ppo.learning_rate * left, second)
            reports += [figures, other_figures]
        return reports

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.ranks.device.type, torch.bfloat16, enabled=self.bfloat16)

    def _descend(
        self,
        name: str,
        gradients: Sequence[Tensor],
        learning_rate: float,
        second: SecondThread | None = None,
    ) -> None:
        parameters = list(self.networks[name].parameters())
        self.ranks.average(gradients)
        norm = torch.stack([gradient.view(-1) @ gradient.view(-1) for gradient in gradients])
        length = norm.sum().sqrt().item()
        if not length < float("inf"):
            raise TrainingStopped.not_finite(f"The {name}'s loss")
        for parameter, gradient in zip(parameters, gradients, strict=True):
            if length > self.config.ppo.max_grad_norm:
                gradient *= self.config.ppo.max_grad_norm / length
            parameter.grad = gradient
        adam, muon = self.optimizers[name].values()
        adam.param_groups[0]["lr"] = muon.param_groups[0]["lr"] = learning_rate
        pending = (second or SecondThread()).submit(adam.step)
        muon.step()
        pending.result()
        for parameter in parameters:
            parameter.grad = None

    def state(self) -> Arrays:
        arrays: Arrays = {}
        for name, network in self.networks.items():
            arrays |= {f"{name}/{key}": array for key, array in network.arrays().items()}
            for kind, optimizer in self.optimizers[name].items():
                for index, moments in optimizer.state_dict()["state"].items():
                    for key, value in moments.items():
                        arrays[f"{name}_{kind}/{index}/{key}"] = value.cpu().numpy().copy()
        return arrays

    def _restore(self, arrays: Arrays) -> None:
        for name, network in self.networks.items():
            if weights := section(arrays, name):
                network.load_arrays(weights)
            for kind, optimizer in self.optimizers[name].items():
                moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
                for path, array in section(arrays, f"{name}_{kind}").items():
                    index, key = path.split("/")
                    moments[int(index)][key] = torch.tensor(array)
                optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(moments)})


def _gradients(loss: Tensor, network: Network) -> Sequence[Tensor]:
    return torch.autograd.grad(loss, list(network.parameters()))


def _optimizers(
    network: Network, ppo: PPOConfig, bfloat16: bool
) -> dict[str, torch.optim.Optimizer]:
    matrices = [p for p in network.hidden.parameters() if p.ndim == 2 and ppo.muon]
    rest = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
    adam = torch.optim.AdamW(
        rest, betas=(0.9, 0.99), eps=1e-7, weight_decay=ppo.weight_decay, fused=True
    )
    return {"adam": adam, "muon": Muon(matrices, ppo.weight_decay, bfloat16)}


def section(arrays: Arrays, name: str) -> Arrays:
    """The arrays filed under `name/`, with that prefix removed."""
    prefix = f"{name}/"
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


def _averaged(reports: Sequence[Figures]) -> Figures:
    tags = {tag for report in reports for tag in report}
    return {tag: fmean(report[tag] for report in reports if tag in report) for tag in sorted(tags)}
