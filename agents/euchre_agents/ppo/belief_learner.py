"""Teaching the belief network who held what, from the hands that the policy has just played."""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from euchre_agents.network.beliefs import answers, ask, late_rows
from euchre_agents.network.code import MAX_QUESTIONS, Codes
from euchre_agents.network.inputs import questions_of
from euchre_agents.network.layers import Floats, layer_sizes
from euchre_agents.network.policy import BELIEFS, Policy
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.losses import Figures
from euchre_agents.ppo.machine import Workers, take
from euchre_agents.ppo.networks.built_in import Network
from euchre_agents.ppo.optimizer import Trainee
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.rollout import Rollout
from euchre_agents.support.tensor_file import Arrays, filed_under, section
from euchre_env.engine.batch import mover_views

_EVERY = 2  # late decisions. Those of one hand have much the same answers, so a sample serves.


class BeliefLearner:
    def __init__(self, actor: Network, config: Config, ranks: Ranks, saved: Arrays) -> None:
        self.actor, self.minibatches = actor, config.ppo.minibatches
        weights = section(saved, BELIEFS)
        sizes = layer_sizes(weights) if weights else config.network.beliefs
        network = Network(sizes, encoder=questions_of(actor.encoder))
        self.trainee = Trainee(BELIEFS, network, config.ppo, ranks)

    def player(self) -> Policy:
        """The actor and the belief network, as one policy."""
        weights = self.actor.arrays() | filed_under(BELIEFS, self.trainee.network.arrays())
        return Policy(weights, encoder=self.actor.encoder.name)

    def learn(self, rollout: Rollout, learning_rate: float, workers: Workers) -> list[Figures]:
        figures = []
        for questions, truth in workers.map(self._examples, rollout.split(self.minibatches)):
            logits = self.trainee.outputs(questions, workers).cpu()
            asked = torch.from_numpy(np.arange(MAX_QUESTIONS) < questions["choices"][:, None])
            loss = binary_cross_entropy_with_logits(
                logits, torch.from_numpy(truth), asked, reduction="sum"
            ) / max(int(asked.sum()), 1)
            self.trainee.descend(loss, learning_rate, workers)
            figures.append({"loss/beliefs": loss.item()})
        return figures

    def _examples(self, played: Rollout) -> tuple[Codes, Floats]:
        tables = take(played.positions, late_rows(played.positions)[::_EVERY].copy())
        everyone = np.arange(len(tables))
        views = mover_views(tables, everyone)
        codes = self.actor.encoder.encode(views)
        questions = ask(views, codes, everyone)
        return questions, answers(tables, views, codes, questions)
