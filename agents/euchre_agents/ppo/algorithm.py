"""PPO: play a hand at every table, value each move, and improve the policy."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import Any

import torch
from torch import Tensor

from euchre_agents.bots.policy import PolicyBot
from euchre_agents.network.policy import BELIEFS
from euchre_agents.network.trainable.built_in import BuiltInNetwork
from euchre_agents.ppo.beliefs import learn_beliefs
from euchre_agents.ppo.estimator import Estimator, Minibatch
from euchre_agents.ppo.losses import Metrics, diagnostics, divergence, policy_loss
from euchre_agents.ppo.optimizer import Optimizer
from euchre_agents.ppo.schedules import Schedule, schedule_at
from euchre_agents.runs.run import Run
from euchre_agents.selfplay.batch import Batch
from euchre_agents.settings.values import UNIFORM
from euchre_agents.support.tensor_file import Arrays, filed_under, section
from euchre_agents.support.training_errors import TrainingStopped
from euchre_agents.support.user_code import UserCodeError, blamed, defined_at
from euchre_env.errors import EuchreError


class PPO:
    distributed = True
    not_kept = ("loss",)

    def __init__(self, run: Run) -> None:
        config, ppo = run.config, run.config.ppo
        self.run, self.network = run, run.make_network()
        self.estimator = _estimator(run)
        self.loss = run.function(config.loss, 3) if config.loss else None
        if ppo.anchor and ppo.anchor != UNIFORM and not isinstance(run.bot(ppo.anchor), PolicyBot):
            raise EuchreError(f"ppo.anchor is {ppo.anchor}. Name a trained policy, or uniform.")

        actor: Any = self.network
        self.belief_optimizer = None
        if isinstance(self.network, BuiltInNetwork):
            actor, beliefs = self.network.actor, self.network.beliefs
            self.belief_optimizer = Optimizer(beliefs, ppo, run.ranks) if beliefs else None
        self.optimizer = Optimizer(actor, ppo, run.ranks, self.estimator.plain_adam)

    def update(self) -> dict[str, float]:
        run, config = self.run, self.run.config
        schedule, metrics = schedule_at(run.steps, config), list[Metrics]()

        # 1. The policy plays one hand at every table, beside whoever the pool seats there.
        rollout = run.rollout(self.network, config.ppo.tables, self.estimator.style(config))

        # 2. The estimator finds each move's advantage: by replays, by a critic, or by GAE.
        minibatches = self.estimator.minibatches(rollout, schedule, run.workers)
        while minibatch := self._next(minibatches):
            # 3. The policy steps towards the better moves, clipped to stay near the old one.
            metrics.append(self.step(minibatch, schedule))

        # 4. A policy that has beliefs about the hidden cards is shown where they were.
        if self.belief_optimizer and isinstance(self.network, BuiltInNetwork):
            parts, rate = rollout.split(config.ppo.minibatches), schedule.belief_learning_rate
            metrics += learn_beliefs(self.network, self.belief_optimizer, parts, rate)

        metrics += self.estimator.figures
        self.estimator.figures.clear()
        rate, entropy = schedule.learning_rate, schedule.entropy
        return _means(metrics) | {"ppo/learning_rate": rate, "ppo/entropy_weight": entropy}

    def step(self, minibatch: Minibatch, schedule: Schedule) -> Metrics:
        """One step of the optimiser, down PPO's loss and whatever the config adds to it."""
        ppo, inputs, targets = self.run.config.ppo, minibatch.inputs, minibatch.targets()
        added: dict[str, Tensor] = {}
        if self.loss:
            batch = Batch.of(minibatch.rollout)[minibatch.rows]
            by_action, extra = self.network.outputs(inputs)
            logits, added = inputs.by_choice(by_action), self._users_losses(batch, by_action, extra)
        else:
            logits = self.network.by_choice(inputs)
        loss = policy_loss(logits.T, targets, ppo.clip, schedule)
        if ppo.anchor:
            anchor = targets.legal / targets.legal.sum(0)
            if ppo.anchor != UNIFORM:
                anchor = inputs.by_choice(self.run.ask(ppo.anchor, inputs)).T
            added["anchor"] = ppo.anchor_weight * divergence(loss, targets, anchor)
        with blamed(f"{self.network.who}, in its backward pass,", (TrainingStopped,)):
            self.optimizer.descend(sum(added.values(), loss.total), schedule.learning_rate)
        metrics = {f"loss/{name}": value.detach() for name, value in added.items()}
        return diagnostics(loss, targets, ppo.clip) | metrics

    def load_format_2(self, arrays: Arrays) -> None:
        """Go on from a checkpoint of format 1 or 2."""
        beliefs = filed_under(BELIEFS, section(arrays, BELIEFS))
        self.network.load_arrays(section(arrays, "actor") | beliefs)
        self.optimizer.load_format_2(arrays, "actor")
        if self.belief_optimizer:
            self.belief_optimizer.load_format_2(arrays, BELIEFS)
        if weights := section(arrays, "critic"):
            estimator: Any = self.estimator
            estimator.critic.layers.load_arrays(weights)
            estimator.optimizer.load_format_2(arrays, "critic")

    def _next(self, minibatches: Iterator[Minibatch]) -> Minibatch | None:
        with _blaming_estimator(self.run):
            return next(minibatches, None)

    def _users_losses(self, batch: Batch, logits: Tensor, extra: Any) -> dict[str, Tensor]:
        assert self.loss
        who = f"The loss {self.run.config.loss} ({defined_at(self.loss)})"
        with blamed(who):
            losses = self.loss(batch, logits, extra)
        if not isinstance(losses, Mapping) or not all(
            torch.is_tensor(each) and each.numel() == 1 for each in losses.values()
        ):
            raise UserCodeError(f"{who} returned {losses!r:.80}. Return {{name: a scalar tensor}}.")
        return {name: each.reshape(()) for name, each in losses.items()}


def _estimator(run: Run) -> Estimator:
    name = run.config.advantages
    if name in run.config.code_names:
        make = run.function(name)
    else:
        make = import_module(f"euchre_agents.ppo.advantages.{name}").ESTIMATOR
    if not (isinstance(make, type) and issubclass(make, Estimator)):
        raise UserCodeError(f"advantages is {name}, which is not a subclass of Estimator.")
    with _blaming_estimator(run):
        return make(run.config, run.ranks)


def _blaming_estimator(run: Run) -> AbstractContextManager[None]:
    if (name := run.config.advantages) not in run.config.code_names:
        return nullcontext()
    return blamed(f"The estimator {name}", (EuchreError, TrainingStopped))


def _means(metrics: list[Metrics]) -> dict[str, float]:
    """Each tag's mean over the steps that have it. Only now is a GPU waited for."""
    by_tag = defaultdict(list)
    for tag, value in (pair for each in metrics for pair in each.items()):
        by_tag[tag].append(torch.as_tensor(value).detach().float())
    means = {tag: torch.stack(by_tag[tag]).nanmean() for tag in sorted(by_tag)}
    return {tag: value for tag, each in means.items() if not math.isnan(value := each.item())}


ALGORITHM = PPO
