"""Teaching the belief network who held what, from the hands that the policy has just played."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from torch.nn.functional import binary_cross_entropy_with_logits

from euchre_agents.network.beliefs import answers, ask, late_rows
from euchre_agents.network.code import MAX_QUESTIONS, Codes
from euchre_agents.network.inputs import Encoder
from euchre_agents.network.trainable.built_in import BuiltInNetwork
from euchre_agents.ppo.losses import Metrics
from euchre_agents.ppo.optimizer import Optimizer
from euchre_agents.selfplay.rollout import Rollout
from euchre_env.engine.batch import mover_views, take
from euchre_env.engine.table import Floats

_EVERY = 2  # late decisions. Those of one hand have much the same answers, so a sample serves.


def learn_beliefs(
    network: BuiltInNetwork, optimizer: Optimizer, parts: list[Rollout], learning_rate: float
) -> Iterator[Metrics]:
    """Take a step on each of `parts`."""
    context = network.context
    assert network.beliefs
    for questions, truth in context.workers.map(partial(_examples, network.encoder), parts):
        logits = network.beliefs.by_choice(questions, context)
        is_asked = np.arange(MAX_QUESTIONS) < questions["choices"][:, None]
        loss = binary_cross_entropy_with_logits(
            logits, context.tensor(truth), context.tensor(is_asked), reduction="sum"
        ) / max(int(is_asked.sum()), 1)
        optimizer.descend(loss, learning_rate)
        yield {"loss/beliefs": loss.detach()}


def _examples(encoder: Encoder, played: Rollout) -> tuple[Codes, Floats]:
    tables = take(played.positions, late_rows(played.positions)[::_EVERY].copy())
    everyone = np.arange(len(tables))
    views = mover_views(tables, everyone)
    codes = encoder.encode(views)
    questions = ask(views, codes, everyone)
    return questions, answers(tables, views, codes, questions)
