"""A training run's settings. The reference in the docs is generated from this file."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from euchre_agents.bot_names import BUILT_IN
from euchre_agents.rules_file import RulesField
from euchre_agents.typed_values import read_word
from euchre_agents.yaml_file import Number, Switch, Whole, Word
from euchre_env.rules import Rules

FORMAT_VERSION = 1
SNAPSHOT = "snapshot"  # in a pool: one of the run's own past policies


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _tidy_bot(name: object) -> object:
    """Built-in names are read in any letter case; a path keeps its own."""
    if read_word(name) in (SNAPSHOT, *BUILT_IN):
        return read_word(name)
    return name.strip() if isinstance(name, str) else name


Item = TypeVar("Item")
OneOrMore = Annotated[
    tuple[Item, ...], Field(min_length=1, max_length=64), BeforeValidator(_as_list)
]
BotName = Annotated[str, BeforeValidator(_tidy_bot)]
Width = Annotated[Whole, Field(ge=1, le=8192)]
Share = Annotated[Number, Field(ge=0, le=1)]


def _key(default: Any, meaning: str, **limits: Any) -> Any:
    return Field(default, description=meaning, **limits)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class NetworkConfig(Section):
    actor: OneOrMore[Width] = _key(
        (256, 128),
        "Widths of the policy's hidden layers. With `start_from`, that policy's are used.",
    )
    detailed: Switch = _key(
        False,
        "The policy also reads how each card was played and what each move does: slower, and "
        "stronger. With `start_from`, that policy decides.",
    )
    critic: OneOrMore[Width] = _key((256, 128), "Widths of the critic's hidden layers.")
    critic_sees_hands: Switch = _key(
        True, "Show the critic all four hands. The policy never sees them."
    )


class PPOConfig(Section):
    tables: Whole = _key(
        2048, "Tables on each rank. Each plays one hand an update.", ge=32, le=2**18, multiple_of=2
    )
    minibatch_hands: Whole = _key(
        170, "Hands in a minibatch. A hand has about 14 decisions.", ge=16
    )
    epochs: Whole = _key(1, "Passes over each update's hands.", ge=1, le=100)
    learning_rate: Number = _key(6e-3, "The policy's. It falls linearly to zero.", gt=0)
    critic_learning_rate: Number = _key(8e-3, "The critic's, likewise.", gt=0)
    weight_decay: Number = _key(0.05, "Of both networks, times the learning rate.", ge=0, le=1)
    muon: Switch = _key(True, "Optimise the hidden matrices with Muon. If false, AdamW does all.")
    entropy_start: Number = _key(0.06, "Weight of the entropy bonus at first, in points.", ge=0)
    entropy_end: Number = _key(0.004, "The weight that it falls to, quadratically.", ge=0)
    loner_bonus: Number = _key(
        0.5, "Points of encouragement for a lone call at first. It soon fades to zero.", ge=0
    )
    bid_floor: Number = _key(
        0.02, "Weight of a log-barrier that keeps every bid in use. It falls to zero.", ge=0
    )
    hold: Number = _key(
        0.0, "Share of the run before the rates and the entropy start to fall.", ge=0, lt=1
    )
    clip: Number = _key(
        0.2, "How far a probability's ratio may move from 1 in an update.", gt=0, le=1
    )
    gae_lambda: Share = _key(
        0.5, "0 trusts the critic's next estimate; 1 waits for the hand's result."
    )
    action_values: Switch = _key(
        True, "The critic values every legal move. If false, only the position."
    )
    surprise_weight: Share = _key(
        0.8, "With `action_values`: how far a move's result corrects the critic's estimate of it."
    )
    max_grad_norm: Number = _key(1.0, "Longer gradients are cut to this length.", gt=0)
    critic_warmup: Whole = _key(
        1_000_000,
        "With `start_from`: decisions for the critic to learn alone, up to a fifth of the run.",
        ge=0,
    )


class ReplayConfig(Section):
    enabled: Switch = _key(
        False, "Value moves by replaying the deal with each, and train no critic."
    )
    always_above: Number = _key(
        0.1, "Moves this likely are always replayed, and the rest in proportion.", gt=0, le=1
    )
    sharpness: Whole = _key(
        1,
        "Moves are drawn by their probabilities to this power, so that a policy kept unsure by "
        "the entropy bonus still plays nearly its best.",
        ge=1,
        le=16,
    )


class PoolConfig(Section):
    bots: OneOrMore[BotName] = _key(
        (SNAPSHOT,),
        "Who fills the pool's seats: bot names, or `snapshot`. Repeat one to draw it more often.",
    )
    opponent_share: Share = _key(0.0, "Share of tables where both opponents come from the pool.")
    partner_share: Share = _key(0.0, "Share of tables where the partner comes from the pool.")
    snapshots: Whole = _key(4, "Past policies kept in the pool.", ge=1, le=64)
    snapshot_every: Whole = _key(2_000_000, "Decisions between snapshots.", ge=1)

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.opponent_share + self.partner_share > 1 + 1e-9:
            raise ValueError("opponent_share and partner_share add up to more than 1. Lower one.")
        return self


class EvaluationConfig(Section):
    opponents: OneOrMore[BotName] = _key(
        ("rules", "club"), "Bots to measure against, under the first rule set."
    )
    games: Whole = _key(
        1000, "Games against each, at each point of the curve.", ge=2, le=10**9, multiple_of=2
    )
    points: Whole = _key(
        20, "Points on the curve after the first, which comes before any learning.", ge=1, le=10_000
    )


class CheckpointConfig(Section):
    every_seconds: Number = _key(
        30.0, "Time between checkpoints; 0 saves after every update.", ge=0
    )
    keep: Whole = _key(3, "Checkpoints kept. Older ones are deleted.", ge=2, le=10_000)
    policies: Whole = _key(
        5, "Policies saved for good in `policies/`, evenly spaced.", ge=0, le=10_000
    )


class Config(Section):
    version: Annotated[Whole, Field(ge=1, le=FORMAT_VERSION)] = _key(
        FORMAT_VERSION, "The config format."
    )
    seed: Whole = _key(0, "Fixes the first weights, the deals and every draw.", ge=0, lt=2**63)
    rules: RulesField | Annotated[tuple[RulesField, ...], Field(min_length=1, max_length=64)] = (
        _key(
            Rules(),
            "A preset, a mapping of house rules, or a list of these to share the tables equally.",
        )
    )
    total_steps: Whole = _key(
        20_000_000,
        "Decisions to learn from, over all ranks. Forced moves are not counted.",
        ge=1,
        lt=2**63,
    )
    reward: Annotated[Literal["win", "points"], Word] = _key(
        "win",
        "A hand's reward: `win` for the change in the chance of winning the game, or `points`.",
    )
    start_from: BotName | None = _key(
        None, "A weights file, a run folder or `champion`, to start from its policy."
    )
    device: Annotated[Literal["cpu", "cuda", "auto"], Word] = _key(
        "cpu", "Where the updates run: `cpu`, `cuda`, or `auto` for a GPU if there is one."
    )
    precision: Annotated[Literal["auto", "float32", "bfloat16"], Word] = _key(
        "auto",
        "Of the networks in training: `float32`, `bfloat16`, or `auto` for bfloat16 where the "
        "hardware has it.",
    )
    threads: Whole = _key(
        2, "Threads on each rank. One and two give the same weights.", ge=1, le=256
    )
    network: NetworkConfig = NetworkConfig()
    ppo: PPOConfig = PPOConfig()
    replays: ReplayConfig = ReplayConfig()
    pool: PoolConfig = PoolConfig()
    evaluation: EvaluationConfig = EvaluationConfig()
    checkpoints: CheckpointConfig = CheckpointConfig()

    @property
    def rule_sets(self) -> tuple[Rules, ...]:
        return self.rules if isinstance(self.rules, tuple) else (self.rules,)

    @model_validator(mode="after")
    def _tables_suffice(self) -> Self:
        if self.ppo.tables < 2 * len(self.rule_sets):
            raise ValueError("ppo.tables must be at least twice the number of rule sets.")
        return self

    def flat(self) -> dict[str, Any]:
        """Every value, as a file would hold it, under its dotted key."""
        flat: dict[str, Any] = {}
        for name, value in self.model_dump(mode="json").items():
            if isinstance(getattr(self, name), Section):
                flat |= {f"{name}.{key}": inner for key, inner in value.items()}
            else:
                flat[name] = value
        return flat
