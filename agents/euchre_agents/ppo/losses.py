"""PPO's clipped objective and the bonuses for exploring, on plain tensors.

Every tensor has a row for each choice and a column for each decision. That way round, torch sums
over the few choices several times faster. docs/ppo.md has the equations.
"""

from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor

from euchre_agents.ppo.schedules import Schedule

# By tag. A tensor stays on its device until the update's metrics are reported.
Metrics: TypeAlias = dict[str, Tensor | float]

PHASES = ("round_1", "round_2", "discard", "play")  # in the engine's order
LEAST_PROBABILITY = 1e-12  # the loss divides by it
_MASKED = -1e4  # finite, since 0 * -inf would make the entropy NaN


class Targets(NamedTuple):
    """What the loss is told of a minibatch."""

    old: Tensor  # each choice's probability under the policy that played
    # Each choice's advantage, times its share in the estimate: its old probability where every
    # choice was valued, or else 1 for the move that was made and 0 for the rest.
    advantages: Tensor
    legal: Tensor  # 1 for a choice, 0 for padding
    bids: Tensor  # 1 for a choice in the bidding
    loners: Tensor  # 1 for a lone call
    shares: Tensor  # one row: each decision's share in the mean
    phases: Tensor  # a row for each phase: that share again where the decision is in it


class Loss(NamedTuple):
    total: Tensor
    objective: Tensor
    log_new: Tensor
    entropy: Tensor  # of each decision


def policy_loss(logits: Tensor, targets: Targets, clip: float, schedule: Schedule) -> Loss:
    log_new = torch.add(logits, 1 - targets.legal, alpha=_MASKED).log_softmax(0)
    new = log_new.exp()

    ratio = new / targets.old
    clipped = ratio.clamp(1 - clip, 1 + clip)
    objective = torch.minimum(ratio * targets.advantages, clipped * targets.advantages).sum(0)

    entropy = -(new * log_new).sum(0)
    bonus = schedule.entropy * entropy
    if schedule.bid_floor:  # unlike the entropy's, its pull does not fade as a bid grows rare
        bonus = bonus + schedule.bid_floor * (log_new * targets.bids).sum(0)
    if schedule.loner_bonus:
        bonus = bonus + schedule.loner_bonus * (new * targets.loners).sum(0)
    return Loss(-(objective + bonus) @ targets.shares, objective, log_new, entropy)


def divergence(loss: Loss, targets: Targets, anchor: Tensor) -> Tensor:
    """The mean KL divergence of the policy from `anchor`, a probability for each choice."""
    log_ratio = loss.log_new - anchor.clamp(min=LEAST_PROBABILITY).log()
    return (loss.log_new.exp() * log_ratio).sum(0) @ targets.shares


@torch.no_grad()
def diagnostics(loss: Loss, targets: Targets, clip: float) -> Metrics:
    log_ratio = loss.log_new - targets.old.log()
    is_clipped = (log_ratio.exp() - 1).abs() > clip
    by_decision = {
        "loss/policy": -loss.objective,
        "ppo/kl": -(targets.old * log_ratio).sum(0),
        "ppo/clip_fraction": (targets.old * is_clipped).sum(0),
    }
    metrics: Metrics = {tag: values @ targets.shares for tag, values in by_decision.items()}
    entropies = targets.phases @ loss.entropy / targets.phases.sum(1)  # NaN for a phase with none
    return metrics | {f"entropy/{name}": each for name, each in zip(PHASES, entropies, strict=True)}
