"""The keys of a run. The reference in the docs is generated from this file."""

from collections.abc import Mapping
from contextlib import suppress
from operator import attrgetter
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, PrivateAttr, TypeAdapter, model_validator

from euchre_agents.bots.names import read_name
from euchre_agents.rules_file import RulesField
from euchre_agents.settings.ppo import FINE_TUNING, PPOConfig, ReplayConfig, sizes_for
from euchre_agents.settings.values import (
    SNAPSHOT,
    UNIFORM,
    BotName,
    OneOrMore,
    Section,
    Share,
    Temperature,
    Threads,
    Width,
    key,
    modules_in,
    word_or_code,
)
from euchre_agents.support.typed_values import read_whole
from euchre_agents.support.yaml_file import Number, Switch, Whole, Word
from euchre_env.rules import Rules

FORMAT_VERSION = 2

# The keys that may name a user's code, and those that may name bots or weights.
CODE_KEYS = ("algorithm.name", "network.module", "reward", "loss", "advantages")
BOT_KEYS = (
    "start_from",
    "ppo.anchor",
    "pool.bots",
    "pool.partners",
    "pool.opponents",
    "evaluation.opponents",
    "evaluation.partner",
)
# Keys and sections that make no difference to what a setting learns.
INCIDENTAL = ("version", "seed", "device", "threads", "checkpoints", "evaluation")
# Beside `start_from`, these keys of `network` are that policy's unless they are set.
FROM_THE_POLICY = ("actor", "encoder", "beliefs", "inputs", "suits")

RuleSets = RulesField | Annotated[tuple[RulesField, ...], Field(min_length=1, max_length=64)]


class AlgorithmConfig(Section):
    name: Annotated[str, word_or_code(lambda: ["ppo", *modules_in("learners")])] = key(
        "ppo", "`ppo`, another of our learners, or your own `file.py:Class`."
    )
    arguments: dict[str, JsonValue] = key({}, "Keyword arguments for that class.")


class NetworkConfig(Section):
    actor: OneOrMore[Width] | None = key((128,), "Widths of the built-in network's hidden layers.")
    encoder: Annotated[str, Word] | None = key(
        "detailed",
        "The built-in network's inputs, and a module's `features`: `plain`, `detailed` (with how "
        "each card was played and what each move does), `brief` (detailed, less the history), "
        "`lean` (for short runs), `beliefs` (detailed, with the stakes and a belief network) or "
        "your own. A detailed or brief `start_from` policy can grow into `beliefs`.",
    )
    module: Annotated[str, word_or_code(list)] | None = key(
        None, "`file.py:make` or `package.module:make`, which returns your own torch module."
    )
    arguments: dict[str, JsonValue] = key({}, "Keyword arguments for that function.")
    inputs: OneOrMore[Annotated[Literal["observations", "history", "features"], Word]] | None = key(
        ("observations",),
        "A module's arguments, in order: `observations`, `history`, `features`.",
    )
    suits: Annotated[Literal["relative", "absolute"], Word] | None = key(
        "relative", "What your module sees and answers in: suits counted from trump, or as printed."
    )
    tie_loners: Switch | None = key(
        None,
        "Add each call's logit to its lone call's, so that going alone survives its early "
        "failures. Unset, only PPO does, and only to a network that it starts from nothing.",
    )
    critic: OneOrMore[Width] = key((256, 128), "Widths of the critic's hidden layers.")
    beliefs: OneOrMore[Width] | None = key(
        (256, 128), "Widths of the belief network's hidden layers."
    )
    critic_sees_hands: Switch = key(
        True, "Show the critic all four hands. The policy never sees them."
    )


class PoolConfig(Section):
    bots: OneOrMore[BotName] = key(
        (SNAPSHOT,),
        "Who fills the pool's seats: bot names, or `snapshot`. Repeat one to draw it more often.",
    )
    partners: OneOrMore[BotName] | None = key(None, "Who fills the partner's seat, if not `bots`.")
    opponents: OneOrMore[BotName] | None = key(
        None,
        "Who fills the opponents' seats, if not `bots`. With either list the two shares are drawn "
        "independently; with neither, no table has both.",
    )
    opponent_share: Share = key(0.0, "Share of tables where both opponents come from the pool.")
    partner_share: Share = key(0.0, "Share of tables where the partner comes from the pool.")
    snapshots: Whole = key(4, "Past policies kept in the pool.", ge=1, le=64)
    snapshot_every: Whole = key(2_000_000, "Decisions between snapshots.", ge=1)
    temperature: Temperature = key(0.0, "Of the snapshots: 0 plays the likeliest move, 1 samples.")

    @property
    def has_roles(self) -> bool:
        return bool(self.partners or self.opponents)

    @property
    def members(self) -> tuple[str, ...]:
        """Everyone who may be seated."""
        opponents = (self.opponents or self.bots) if self.opponent_share else ()
        partners = (self.partners or self.bots) if self.partner_share else ()
        return tuple(dict.fromkeys(opponents + partners))

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.opponent_share + self.partner_share > 1 + 1e-9 and not self.has_roles:
            raise ValueError(
                "opponent_share and partner_share add up to more than 1. Lower one, or list "
                "partners and opponents to draw them independently."
            )
        return self


class EvaluationConfig(Section):
    opponents: OneOrMore[BotName] = key(
        ("rules", "club"), "Bots to measure against, under the first rule set."
    )
    partner: BotName | None = key(None, "The policy's partner in those games, if not itself.")
    games: Whole = key(
        1000, "Games against each, at each point of the curve.", ge=2, le=10**9, multiple_of=2
    )
    points: Whole = key(
        12, "Points on the curve after the first, which comes before any learning.", ge=1, le=10_000
    )
    temperature: Temperature | None = key(
        None,
        "How the policy plays, in these games and once saved: 0 makes its likeliest move, and 1 "
        "samples. Unset, the algorithm decides, and PPO takes 0.",
    )


class CheckpointConfig(Section):
    every_seconds: Number = key(30.0, "Time between checkpoints; 0 saves after every update.", ge=0)
    keep: Whole = key(3, "Checkpoints kept. Older ones are deleted.", ge=2, le=10_000)
    policies: Whole = key(
        5, "Policies saved for good in `policies/`, evenly spaced.", ge=0, le=10_000
    )
    half_precision: Switch = key(False, "Save policies in 16 bits. Checkpoints stay exact.")


def _named(algorithm: object) -> object:
    return {"name": algorithm} if isinstance(algorithm, str) else algorithm


class Config(Section):
    version: Annotated[Whole, Field(ge=FORMAT_VERSION, le=FORMAT_VERSION)] = key(
        FORMAT_VERSION, "The config format. A file that says 1 keeps that format's defaults."
    )
    seed: Whole = key(0, "Fixes the first weights, the deals and every draw.", ge=0, lt=2**63)
    rules: RuleSets = key(
        Rules(),
        "A preset, a mapping of house rules, or a list of these to share the tables equally.",
    )
    random_rules: Share = key(
        0.0, "Share of tables that draw their house rules and length of game afresh for each hand."
    )
    total_steps: Whole = key(
        26_000_000,
        "Decisions to learn from, over all ranks. Forced moves are not counted.",
        ge=1,
        lt=2**63,
    )
    reward: Annotated[str, word_or_code(lambda: ["win", "points"], has_options=True)] = key(
        "win",
        "A hand's reward: `win` for the change in the chance of winning the game, `points`, "
        "or your own `file.py:function`, which may be followed by `:option=value`.",
    )
    start_from: BotName | None = key(
        None,
        "A weights file, a run folder or `champion`, to start from its policy; or a plain "
        "`state_dict` of `network.module`.",
    )
    advantages: Annotated[str, word_or_code(lambda: modules_in("ppo.advantages"))] = key(
        "replays", "How PPO values moves: `replays`, `critic`, `gae` or your own `file.py:Class`."
    )
    loss: Annotated[str, word_or_code(list, has_options=True)] | None = key(
        None, "Your own `file.py:function`, added to PPO's loss. It takes options as `reward` does."
    )
    device: Annotated[Literal["cpu", "cuda", "mps", "auto"], Word] = key(
        "cpu",
        "Where the networks learn: `cpu`, `cuda`, `mps`, or `auto` for `cuda` if there is one. "
        "`auto` keeps the built-in network with replays on the CPU, where it is faster.",
    )
    precision: Annotated[Literal["auto", "float32", "bfloat16"], Word] = key(
        "auto",
        "Of torch's products in training: `float32`, `bfloat16`, or `auto` for bfloat16 on a GPU "
        "that has it. On a CPU, the built-in network's layers always run in float32.",
    )
    threads: Threads = key(
        "auto",
        "Threads on each rank, or `auto` for its share of the cores. The built-in network learns "
        "the same weights on any number.",
    )
    algorithm: Annotated[AlgorithmConfig, BeforeValidator(_named)] = AlgorithmConfig()
    network: NetworkConfig = NetworkConfig()
    ppo: PPOConfig = PPOConfig()
    replays: ReplayConfig = ReplayConfig()
    pool: PoolConfig = PoolConfig()
    evaluation: EvaluationConfig = EvaluationConfig()
    checkpoints: CheckpointConfig = CheckpointConfig()

    _is_stored: bool = PrivateAttr(False)
    _typed_keys: frozenset[str] | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _with_fitting_defaults(cls, values: Any) -> Any:
        """Some defaults depend on other keys."""
        if not isinstance(values, dict):
            return values
        defaults: dict[str, dict[str, Any]] = {"ppo": {}}
        if values.get("start_from"):
            defaults = {"network": dict.fromkeys(FROM_THE_POLICY), "ppo": dict(FINE_TUNING)}
        with suppress(ValueError, KeyError):
            if AlgorithmConfig.model_validate(_named(values.get("algorithm", {}))).name == "ppo":
                defaults["ppo"] |= sizes_for(read_whole(values["total_steps"]))
        with suppress(ValueError):  # which `rules` itself will report
            rules = _RULE_SETS.validate_python(values.get("rules", "basic"))
            if (rules[0] if isinstance(rules, tuple) else rules).is_small:
                defaults["evaluation"] = {"opponents": ["rules"]}  # `club` cannot play it
        return values | {
            name: {**inner, **values.get(name, {})}
            for name, inner in defaults.items()
            if isinstance(values.get(name, {}), dict)
        }

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.algorithm.name == "ppo" and self.ppo.tables < 2 * len(self.rule_sets):
            raise ValueError("ppo.tables must be at least twice the number of rule sets.")
        if len({rules.players for rules in self.rule_sets}) > 1:
            raise ValueError("All the rule sets must have the same number of players.")
        if self.random_rules and any(rules.is_small for rules in self.rule_sets):
            raise ValueError("random_rules draws rules of the full game, so it suits no small one.")
        if self.rule_sets[0].players == 2 and (self.pool.partner_share or self.evaluation.partner):
            raise ValueError("With two players there is no partner to seat. Leave that key out.")
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Config) and dict(self) == dict(other)  # wherever each was read

    __hash__ = Section.__hash__

    def with_origin(self, typed_keys: frozenset[str], is_stored: bool) -> Self:
        copy = self.model_copy()
        copy._typed_keys, copy._is_stored = typed_keys, is_stored
        return copy

    @property
    def is_stored(self) -> bool:
        """Whether it was read from a run folder, so that the user did not name its code."""
        return self._is_stored

    def was_typed(self, key: str) -> bool:
        """Whether `key` came from the user, and not from a packaged config or a default."""
        return self._typed_keys is None or key in self._typed_keys

    @property
    def rule_sets(self) -> tuple[Rules, ...]:
        return self.rules if isinstance(self.rules, tuple) else (self.rules,)

    @property
    def code_names(self) -> tuple[str, ...]:
        """The user's algorithm, network, reward, loss and estimator, where there are any."""
        return tuple(name for name in self._names(CODE_KEYS) if ":" in name)

    @property
    def bot_names(self) -> tuple[str, ...]:
        """Every bot and policy that the keys name."""
        return tuple(name for name in self._names(BOT_KEYS) if name not in (SNAPSHOT, UNIFORM))

    @property
    def runs_code(self) -> bool:
        arguments = (each for each in self.algorithm.arguments.values() if isinstance(each, str))
        kinds = {read_name(name).kind for name in (*self.bot_names, *arguments)}
        return bool(self.code_names or kinds & {"python", "program"})

    def flat(self) -> dict[str, Any]:
        """Every value, as a file would hold it, under its dotted key."""
        flat: dict[str, Any] = {}
        for name, value in self.model_dump(mode="json").items():
            if isinstance(getattr(self, name), Section):
                flat |= {f"{name}.{key}": inner for key, inner in value.items()}
            else:
                flat[name] = value
        return flat

    def _names(self, keys: tuple[str, ...]) -> list[str]:
        values = filter(None, attrgetter(*keys)(self))
        names = (name for each in values for name in ([each] if isinstance(each, str) else each))
        return list(dict.fromkeys(names))


_RULE_SETS = TypeAdapter[Any](RuleSets)


def nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `Config.flat`."""
    values: dict[str, Any] = {}
    for dotted, value in flat.items():
        section, _, name = dotted.rpartition(".")
        (values.setdefault(section, {}) if section else values)[name] = value
    return values


def dotted_arguments(flat: Mapping[str, Any]) -> dict[str, Any]:
    """A config's values, with a key of its own for each argument of its algorithm and network."""
    values = {key: value for key, value in flat.items() if not key.endswith(".arguments")}
    for holder in sorted(flat.keys() - values.keys()):
        values |= {f"{holder}.{name}": value for name, value in flat[holder].items()}
    return values
