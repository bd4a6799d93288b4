"""A training run's settings. The reference in the docs is generated from this file."""

import json
import os
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    PrivateAttr,
    model_validator,
)

from euchre_agents.bots.names import runs_code
from euchre_agents.ppo.config_values import SNAPSHOT as SNAPSHOT
from euchre_agents.ppo.config_values import (
    BotName,
    MethodName,
    OneOrMore,
    Reference,
    RewardName,
    Share,
    Threads,
    Width,
)
from euchre_agents.ppo.ignored_keys import ignored_keys
from euchre_agents.rules_file import RulesField
from euchre_agents.support.yaml_file import Number, Switch, Whole, Word
from euchre_env.rules import Rules

FORMAT_VERSION = 1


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
    encoder: Annotated[str, Word] | None = _key(
        None,
        "The policy's inputs by name: `plain`, `detailed`, `brief` (detailed, less the history), "
        "`beliefs` (detailed, with the stakes and a belief network) or your own. Unset, `detailed` "
        "decides. A `start_from` policy keeps its own, but for `beliefs`, which a detailed or "
        "brief one grows into.",
    )
    module: Reference | None = _key(
        None,
        "`file.py:make` or `package.module:make`, which returns your own torch module. It takes "
        "the place of the three keys above.",
    )
    arguments: dict[str, JsonValue] = _key({}, "Keyword arguments for that function.")
    suits: Annotated[Literal["relative", "absolute"], Word] = _key(
        "relative", "What your module sees and answers in: suits counted from trump, or as printed."
    )
    critic: OneOrMore[Width] = _key((256, 128), "Widths of the critic's hidden layers.")
    beliefs: OneOrMore[Width] = _key((256, 128), "Widths of the belief network's hidden layers.")
    critic_sees_hands: Switch = _key(
        True, "Show the critic all four hands. The policy never sees them."
    )

    def __hash__(self) -> int:
        return hash(json.dumps(self.model_dump(), sort_keys=True))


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
    belief_learning_rate: Number = _key(4e-3, "The belief network's, likewise.", gt=0)
    weight_decay: Number = _key(0.05, "Of every network, times the learning rate.", ge=0, le=1)
    muon: Switch = _key(True, "Optimise the hidden matrices with Muon. If false, AdamW does all.")
    entropy_start: Number = _key(0.06, "Weight of the entropy bonus at first, in points.", ge=0)
    entropy_end: Number = _key(0.004, "The weight that it falls to, quadratically.", ge=0)
    loner_bonus: Number = _key(
        0.5, "Points of encouragement for a lone call at first. It soon fades to zero.", ge=0
    )
    loner_cost: Number = _key(
        0.0, "Points charged for a lone call, so that one that gains nothing is not made.", ge=0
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
    discount: Share = _key(0.99, "Of `gae`, from one of a seat's decisions to its next.")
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

    @property
    def minibatches(self) -> int:
        """In an epoch."""
        # Rounded to an even number, which is what stored configs mean.
        return 2 * max(1, round(self.tables / 2 / self.minibatch_hands))


class ReplayConfig(Section):
    enabled: Switch = _key(
        False, "With `advantages` unset: true means `replays`, and false `critic`."
    )
    always_above: Number = _key(
        0.1, "Moves this likely are always replayed, and the rest in proportion.", gt=0, le=1
    )
    stage_shares: Annotated[tuple[Share, ...], Field(min_length=6, max_length=6)] = _key(
        (1.0,) * 6,
        "The share of decisions to learn from among bids, discards and tricks 1 to 4. Early "
        "ones take the longest to replay.",
    )
    shortcuts: Switch = _key(
        False,
        "Count no decision among cards of equal strength, nor once a hand's points are certain. "
        "Faster, but the policy learns no signals with such cards.",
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
    partners: OneOrMore[BotName] | None = _key(None, "Who fills the partner's seat, if not `bots`.")
    opponents: OneOrMore[BotName] | None = _key(
        None,
        "Who fills the opponents' seats, if not `bots`. With either list the two shares are drawn "
        "independently; with neither, no table has both.",
    )
    opponent_share: Share = _key(0.0, "Share of tables where both opponents come from the pool.")
    partner_share: Share = _key(0.0, "Share of tables where the partner comes from the pool.")
    snapshots: Whole = _key(4, "Past policies kept in the pool.", ge=1, le=64)
    snapshot_every: Whole = _key(2_000_000, "Decisions between snapshots.", ge=1)

    @property
    def has_roles(self) -> bool:
        return bool(self.partners or self.opponents)

    @property
    def members(self) -> tuple[str, ...]:
        """Everyone who may be seated."""
        opponents = (self.opponents or self.bots) if self.opponent_share else ()
        partners = (self.partners or self.bots) if self.partner_share else ()
        return tuple(dict.fromkeys(opponents + partners))

    @property
    def named(self) -> tuple[str, ...]:
        """The bots in all three lists."""
        names = (*self.bots, *(self.opponents or ()), *(self.partners or ()))
        return tuple(name for name in dict.fromkeys(names) if name != SNAPSHOT)

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.opponent_share + self.partner_share > 1 + 1e-9 and not self.has_roles:
            raise ValueError(
                "opponent_share and partner_share add up to more than 1. Lower one, or list "
                "partners and opponents to draw them independently."
            )
        return self


class EvaluationConfig(Section):
    opponents: OneOrMore[BotName] = _key(
        ("rules", "club"), "Bots to measure against, under the first rule set."
    )
    partner: BotName | None = _key(None, "The policy's partner in those games, if not itself.")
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
    half_precision: Switch = _key(
        False, "Save the built-in network's policies in 16 bits. Checkpoints stay exact."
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
    reward: RewardName = _key(
        "win",
        "A hand's reward: `win` for the change in the chance of winning the game, `points`, "
        "or your own `file.py:function`.",
    )
    start_from: BotName | None = _key(
        None, "A weights file, a run folder or `champion`, to start from its policy."
    )
    device: Annotated[Literal["cpu", "cuda", "mps", "auto"], Word] = _key(
        "cpu",
        "Where the networks learn: `cpu`, `cuda`, `mps`, or `auto` for `cuda` if there is one.",
    )
    precision: Annotated[Literal["auto", "float32", "bfloat16"], Word] = _key(
        "auto",
        "Of torch's products in training: `float32`, `bfloat16`, or `auto` for bfloat16 on a GPU "
        "that has it. On a CPU, the built-in network's layers always run in float32.",
    )
    threads: Threads = _key(
        2,
        "Threads on each rank, or `auto` for its share of the cores. The built-in network learns "
        "the same weights on any number.",
    )
    network: NetworkConfig = NetworkConfig()
    ppo: PPOConfig = PPOConfig()
    replays: ReplayConfig = ReplayConfig()
    pool: PoolConfig = PoolConfig()
    evaluation: EvaluationConfig = EvaluationConfig()
    checkpoints: CheckpointConfig = CheckpointConfig()
    advantages: MethodName | None = _key(
        None,
        "How moves are valued: `replays`, `critic` or `gae`. Unset, `replays.enabled` decides.",
    )
    random_rules: Share = _key(
        0.0, "Share of tables that draw their house rules and length of game afresh for each hand."
    )

    _is_stored: bool = PrivateAttr(False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Config) and dict(self) == dict(other)  # wherever each was read

    def as_stored(self) -> Self:
        """This config, marked as read from a run folder: the user did not name its code."""
        copy = self.model_copy()
        copy._is_stored = True
        return copy

    @property
    def is_stored(self) -> bool:
        return self._is_stored

    @property
    def method(self) -> str:
        """The estimator of advantages."""
        return self.advantages or ("replays" if self.replays.enabled else "critic")

    @property
    def bot_names(self) -> tuple[str, ...]:
        """Every bot that the run loads."""
        partner = filter(None, [self.evaluation.partner])
        return tuple(dict.fromkeys([*self.pool.named, *self.evaluation.opponents, *partner]))

    @property
    def code_names(self) -> tuple[str, ...]:
        """The user's network and reward, if any."""
        return tuple(name for name in (self.network.module, self.reward) if name and ":" in name)

    @property
    def runs_code(self) -> bool:
        return bool(self.code_names) or any(map(runs_code, self.bot_names))

    def warnings(self) -> list[str]:
        """A sentence for each key that was set and will have no effect."""
        reasons = ignored_keys(self.flat(), self.method)
        return [f"{key} is ignored, as {why}." for key, why in reasons.items() if self._sets(key)]

    def _sets(self, key: str) -> bool:
        section, name = getattr(self, key.partition(".")[0]), key.partition(".")[2]
        # A config that we printed begins with its version, names every key, and means few of them.
        by_hand = name in section.model_fields_set and "version" not in self.model_fields_set
        return bool(by_hand or getattr(section, name) != type(section).model_fields[name].default)

    @property
    def rule_sets(self) -> tuple[Rules, ...]:
        return self.rules if isinstance(self.rules, tuple) else (self.rules,)

    @model_validator(mode="after")
    def _tables_suffice(self) -> Self:
        if self.ppo.tables < 2 * len(self.rule_sets):
            raise ValueError("ppo.tables must be at least twice the number of rule sets.")
        return self

    def nested(self) -> dict[str, Any]:
        """Every value, as a file would hold it, with the sections last."""
        values = self.model_dump(mode="json").items()
        return dict(sorted(values, key=lambda item: isinstance(getattr(self, item[0]), Section)))

    def meaning(self) -> dict[str, Any]:
        """`flat()`, spelt alike whichever key chose the method and wherever the code lies."""
        values = self.flat() | {"advantages": self.method}
        del values["replays.enabled"]
        for key in ("reward", "network.module"):
            values[key] = os.path.basename(values[key] or "") or None
        return values

    def flat(self) -> dict[str, Any]:
        """Every value, as a file would hold it, under its dotted key."""
        flat: dict[str, Any] = {}
        for name, value in self.nested().items():
            if isinstance(getattr(self, name), Section):
                flat |= {f"{name}.{key}": inner for key, inner in value.items()}
            else:
                flat[name] = value
        return flat
