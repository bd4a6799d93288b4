"""PPO's two losses, and the returns that link them.

The critic values every legal move, so the policy learns from the moves it did not make as well
as from the one it made. With a critic that values only the position, this is ordinary PPO with
generalised advantage estimation.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.network.layers import Floats
from euchre_agents.ppo.config import PPOConfig
from euchre_agents.ppo.model import STATE_VALUE, Network
from euchre_agents.ppo.rollout import Decisions
from euchre_env.engine.cards import CALL_ALONE
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import DISCARD, PLAY, ROUND_1, ROUND_2

Figures: TypeAlias = dict[str, float]

_PHASES = {"round_1": ROUND_1, "round_2": ROUND_2, "discard": DISCARD, "play": PLAY}
_MASKED = -1e4  # finite, since 0 * -inf would make the entropy NaN


class Bonuses(NamedTuple):
    """Weights, in points, of the terms that keep the policy exploring."""

    entropy: float
    bid_floor: float  # unlike entropy's, its pull does not vanish with the probability
    loner: float


def critic_loss(
    critic: Network, batch: Decisions, ppo: PPOConfig
) -> tuple[Tensor, Tensor, Figures]:
    """The critic's loss, and for the actor each choice's advantage times its probability."""
    outputs = critic(batch.codes)
    probabilities = _tensor(batch.probabilities, outputs)
    chosen = _tensor(batch.chosen, outputs)[:, None]
    values = outputs[:, STATE_VALUE]
    advantages = torch.zeros_like(probabilities)
    if ppo.action_values:
        advantages = _by_choice(outputs, batch)
        advantages = advantages - (probabilities * advantages).sum(1, keepdim=True)
    expected = values + advantages.gather(1, chosen)[:, 0]

    before, after = (each.detach().cpu().contiguous().numpy() for each in (values, expected))
    returns = lambda_returns(
        before, after, batch.sides, batch.rewards, batch.is_last, ppo.gae_lambda
    )
    surprise = _tensor(returns, outputs) - expected
    loss = surprise.square().mean()

    with torch.no_grad():
        weights = (probabilities * advantages).scatter_add_(
            1, chosen, ppo.surprise_weight * surprise[:, None]
        )
    outcomes = batch.sides * batch.rewards
    unexplained = np.var(outcomes - before) / max(np.var(outcomes), 1e-8)
    return (
        loss,
        weights,
        {"loss/value": loss.item(), "ppo/explained_variance": 1 - float(unexplained)},
    )


@kernel
def lambda_returns(
    values: Floats,
    expected: Floats,
    sides: Floats,
    rewards: Floats,
    is_last: NDArray[np.bool_],
    gae_lambda: float,
) -> Floats:
    """What each move turned out to be worth to its mover's team.

    That is the value of the next decision at the table, whoever makes it, plus a share of the
    surprise that followed it. `expected` is what the critic thought of each move made.
    """
    returns = np.empty_like(values)
    ahead = 0.0  # from team 0's side
    for step in range(len(values) - 1, -1, -1):
        if is_last[step]:
            ahead = rewards[step]
        returns[step] = sides[step] * ahead
        ahead = sides[step] * (values[step] + gae_lambda * (returns[step] - expected[step]))
    return returns


def actor_loss(
    actor: Network,
    batch: Decisions,
    weights: Tensor,
    clip: float,
    bonuses: Bonuses,
    counts: Floats | None = None,
) -> tuple[Tensor, Figures]:
    """The clipped objective summed over the choices, and the bonuses for exploring.

    `counts` says how many decisions each row stands for, if not one.
    """
    outputs = actor(batch.codes)
    counts = np.ones(len(batch), np.float32) if counts is None else counts
    shares = _tensor(counts / counts.sum(), outputs)[:, None]
    unused = _tensor(np.arange(MAX_CHOICES) >= batch.codes["choices"][:, None], outputs)
    log_new = _by_choice(outputs, batch).masked_fill(unused, _MASKED).log_softmax(1)
    new, old = log_new.exp(), _tensor(batch.probabilities, outputs).clamp(min=1e-12)
    ratio = new / old
    gains = torch.minimum(ratio * weights, ratio.clamp(1 - clip, 1 + clip) * weights)
    gain = (shares * gains).sum()
    entropy = -(new * log_new).sum(1, keepdim=True)
    bids = _tensor(batch.phases <= ROUND_2, outputs)[:, None] & ~unused
    loners = _tensor(batch.codes["actions"] >= CALL_ALONE, outputs)
    bonus = bonuses.bid_floor * log_new * bids + bonuses.loner * new * loners
    loss = -gain - (shares * (bonuses.entropy * entropy + bonus.sum(1, keepdim=True))).sum()

    with torch.no_grad():
        figures = {
            "loss/policy": -gain.item(),
            "ppo/kl": (shares * old * (old.log() - log_new)).sum().item(),
            "ppo/clip_fraction": (shares * old * ((ratio - 1).abs() > clip)).sum().item(),
        }
    totals = np.bincount(batch.phases, counts * entropy.detach().cpu().numpy()[:, 0], len(_PHASES))
    sizes = np.bincount(batch.phases, counts, len(_PHASES))
    for name, phase in _PHASES.items():
        if sizes[phase]:
            figures[f"entropy/{name}"] = totals[phase] / sizes[phase]
    return loss, figures


def _by_choice(outputs: Tensor, batch: Decisions) -> Tensor:
    return outputs.gather(1, _tensor(batch.codes["outputs"].astype(np.int64), outputs))


def _tensor(array: NDArray[np.generic], like: Tensor) -> Tensor:
    return torch.as_tensor(array, device=like.device)
