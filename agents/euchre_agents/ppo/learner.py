"""The policy that is learning, and the estimator that tells it which moves were good."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
import torch

from euchre_agents.network.policy import AnyPolicy
from euchre_agents.ppo.advantages import find_estimator
from euchre_agents.ppo.belief_learner import BeliefLearner
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.errors import TrainingStopped
from euchre_agents.ppo.estimator import Minibatch
from euchre_agents.ppo.held_inputs import first_design
from euchre_agents.ppo.losses import Figures, Targets, diagnostics, policy_loss
from euchre_agents.ppo.machine import Workers
from euchre_agents.ppo.networks import build_actor, design_state, saved_design
from euchre_agents.ppo.networks.built_in import Network
from euchre_agents.ppo.optimizer import Trainee
from euchre_agents.ppo.ranks import Ranks, uses_bfloat16
from euchre_agents.ppo.rollout import Rollout
from euchre_agents.ppo.schedules import Schedule, schedule_at
from euchre_agents.support.tensor_file import Arrays, section
from euchre_env.engine.table import DISCARD, PLAY, ROUND_1, ROUND_2

_PHASES = {"round_1": ROUND_1, "round_2": ROUND_2, "discard": DISCARD, "play": PLAY}


class Learner:
    def __init__(self, config: Config, ranks: Ranks, saved: Arrays | None = None) -> None:
        """`saved` is a `state()`, or only the actor's part of one."""
        ranks = replace(ranks, bfloat16=uses_bfloat16(config.precision, ranks))
        self.config, self.ranks, saved = config, ranks, saved or {}
        self.design = saved_design(saved) or first_design(config)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(config.seed)
            self.actor = build_actor(self.design, config.network.actor, section(saved, "actor"))
            self.estimator = find_estimator(config.method)(config, ranks)
            self.beliefs = None
            if isinstance(self.actor, Network) and self.actor.encoder.has_beliefs:
                self.beliefs = BeliefLearner(self.actor, config, ranks, saved)
        self._actor = Trainee("actor", self.actor, config.ppo, ranks, self.estimator.plain_adam)
        helpers = self.estimator.critic, self.beliefs.trainee if self.beliefs else None
        self._trainees = [self._actor, *filter(None, helpers)]
        self._figures: list[Figures] = []
        self.restore(saved)

    def player(self) -> AnyPolicy:
        """The policy, good until the next step."""
        return (self.beliefs or self.actor).player()

    def policy(self) -> AnyPolicy:
        """A copy of the policy, to keep."""
        player = self.player()
        if not all(np.isfinite(array).all() for array in player.weights.values()):
            raise TrainingStopped.not_finite("A weight")
        return player.with_weights(player.weights)

    def step(self, batch: Minibatch, schedule: Schedule, workers: Workers) -> None:
        """One step of the optimiser, down PPO's loss."""
        targets = Targets(*(each.to(self.ranks.device) for each in batch.targets))
        logits = self._actor.outputs(batch.features, workers).T
        loss = policy_loss(logits, targets, self.config.ppo.clip, schedule)
        self._actor.descend(loss.total, schedule.learning_rate, workers)
        figures = diagnostics(loss, targets, self.config.ppo.clip)
        self._figures.append(figures | _entropy_by_phase(batch, loss.entropy))

    def learn_beliefs(self, rollout: Rollout, schedule: Schedule, workers: Workers) -> None:
        if self.beliefs:
            self._figures += self.beliefs.learn(rollout, schedule.belief_learning_rate, workers)

    def report(self, schedule: Schedule) -> Figures:
        """The mean figures of the steps since the last report."""
        by_tag = defaultdict(list)
        for reports in (self._figures, self.estimator.figures):
            for tag, value in (pair for figures in reports for pair in figures.items()):
                by_tag[tag].append(value)
            reports.clear()
        by_tag["ppo/learning_rate"] = [schedule.learning_rate]
        by_tag["ppo/entropy_weight"] = [schedule.entropy]
        return {tag: fmean(by_tag[tag]) for tag in sorted(by_tag)}

    def update(self, batches: Sequence[Rollout], step: int, second: Workers) -> Figures:
        """Learn from what `SelfPlay.collect` returned, as `training.advance` would."""
        schedule, rollout = schedule_at(step, self.config), Rollout.joined(batches)
        for batch in self.estimator.minibatches(rollout, schedule, second):
            self.step(batch, schedule, second)
        self.learn_beliefs(rollout, schedule, second)
        return self.report(schedule)

    @cached_property
    def critic(self) -> Any:
        """The estimator's critic. One that has none gets an untrained one, for programs to time."""
        if self.estimator.critic:
            return self.estimator.critic.network
        return Network(self.config.network.critic, True, self.config.network.critic_sees_hands)

    def state(self) -> Arrays:
        states = [design_state(self.design), *(trainee.state() for trainee in self._trainees)]
        return {name: array for state in states for name, array in state.items()}

    def restore(self, arrays: Arrays) -> None:
        for trainee in self._trainees:
            trainee.restore(arrays)


def _entropy_by_phase(batch: Minibatch, entropy: torch.Tensor) -> Figures:
    shares = batch.targets.shares.numpy()
    sizes = np.bincount(batch.phases, shares, len(_PHASES))
    sums = np.bincount(batch.phases, shares * entropy.detach().cpu().numpy(), len(_PHASES))
    return {f"entropy/{name}": sums[at] / sizes[at] for name, at in _PHASES.items() if sizes[at]}
