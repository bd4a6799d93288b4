"""The sections of a config that belong to PPO."""

from typing import Annotated

from pydantic import Field

from euchre_agents.settings.values import BotName, Section, Share, key
from euchre_agents.support.yaml_file import Number, Switch, Whole

# The defaults beside `start_from`. A new policy's large steps and exploring undo a trained one.
FINE_TUNING = {
    "learning_rate": 2e-4,
    "entropy_start": 0.02,
    "entropy_end": 0.02,
    "loner_bonus": 0.0,
    "bid_floor": 0.002,
}

_STEPS_A_TABLE = 2800  # of a run, at the least: 200 updates, with about 14 decisions in a hand


def sizes_for(total_steps: int) -> dict[str, int]:
    """The default sizes. A short run of large updates would make too few of them to learn."""
    tables = next((n for n in (4096, 2048, 1024, 512) if n * _STEPS_A_TABLE <= total_steps), 256)
    return {"tables": tables, "minibatch_hands": tables // 4}


class PPOConfig(Section):
    tables: Whole = key(
        4096,
        "Tables on each rank. Each plays one hand an update. A run of under 12M decisions has "
        "fewer by default, down to 256, and its minibatches are smaller to match.",
        ge=32,
        le=2**18,
        multiple_of=2,
    )
    minibatch_hands: Whole = key(
        1024,
        "Hands in a minibatch, each of about 14 decisions. It must divide `tables`, to within 2%.",
        ge=8,
    )
    epochs: Whole = key(1, "Passes over each update's hands.", ge=1, le=100)
    learning_rate: Number = key(5e-3, "The policy's. It falls linearly to zero.", gt=0)
    critic_learning_rate: Number = key(8e-3, "The critic's, likewise.", gt=0)
    belief_learning_rate: Number = key(4e-3, "The belief network's, likewise.", gt=0)
    weight_decay: Number = key(0.05, "Of every network, times the learning rate.", ge=0, le=1)
    muon: Switch = key(True, "Optimise the hidden matrices with Muon. If false, AdamW does all.")
    entropy_start: Number = key(0.08, "Weight of the entropy bonus at first, in points.", ge=0)
    entropy_end: Number = key(0.025, "The weight that it falls to, quadratically.", ge=0)
    loner_bonus: Number = key(
        0.5, "Points of encouragement for a lone call at first. It soon fades to zero.", ge=0
    )
    loner_cost: Number = key(
        0.0, "Points charged for a lone call, so that one that gains nothing is not made.", ge=0
    )
    bid_floor: Number = key(
        0.005, "Weight of a log-barrier that keeps every bid in use. It falls to zero.", ge=0
    )
    hold: Number = key(
        0.0, "Share of the run before the rates and the entropy start to fall.", ge=0, lt=1
    )
    clip: Number = key(
        0.2, "How far a probability's ratio may move from 1 in an update.", gt=0, le=1
    )
    gae_lambda: Share = key(
        0.5, "0 trusts the critic's next estimate; 1 waits for the hand's result."
    )
    discount: Share = key(0.99, "Of `gae`, from one of a seat's decisions to its next.")
    action_values: Switch = key(
        True, "The critic values every legal move. If false, only the position."
    )
    surprise_weight: Share = key(
        0.8, "With `action_values`: how far a move's result corrects the critic's estimate of it."
    )
    max_grad_norm: Number = key(1.0, "Longer gradients are cut to this length.", gt=0)
    critic_warmup: Whole = key(
        1_000_000,
        "With `start_from`: decisions for the critic to learn alone, up to a fifth of the run.",
        ge=0,
    )
    anchor: BotName | None = key(
        None, "A policy to stay near, by a penalty on the KL divergence from it, or `uniform`."
    )
    anchor_weight: Number = key(0.1, "The weight of that penalty, in points.", gt=0)

    @property
    def minibatches(self) -> int:
        """In an epoch. They are all of one size."""
        return max(1, round(self.tables / self.minibatch_hands))


class ReplayConfig(Section):
    always_above: Number = key(
        0.1, "Moves this likely are always replayed, and the rest in proportion.", gt=0, le=1
    )
    stage_shares: Annotated[tuple[Share, ...], Field(min_length=6, max_length=6)] = key(
        (1.0, 0.3, 0.7, 1.0, 1.0, 1.0),
        "The share of decisions to learn from among bids, discards and tricks 1 to 4. Early "
        "ones take the longest to replay.",
    )
    shortcuts: Switch = key(
        False,
        "Count no decision among cards of equal strength, nor once a hand's points are certain. "
        "Faster, but the policy learns no signals with such cards.",
    )
    sharpness: Whole = key(
        2,
        "Moves are drawn by their probabilities to this power, so that a policy kept unsure by "
        "the entropy bonus still plays nearly its best.",
        ge=1,
        le=16,
    )
