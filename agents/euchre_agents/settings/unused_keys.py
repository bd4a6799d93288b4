"""Keys that have no effect, given a config's other keys."""

from typing import Any, NamedTuple

from euchre_agents.settings.config import Config, nested
from euchre_agents.settings.values import SNAPSHOT
from euchre_env.errors import EuchreError

_REPLAYS = ("replays.",)
_ANY_CRITIC = ("network.critic", "ppo.critic_learning_rate", "ppo.critic_warmup", "ppo.gae_lambda")
_OUR_CRITIC = ("network.critic_sees_hands", "ppo.action_values", "ppo.surprise_weight")
_BELIEFS = ("network.beliefs", "ppo.belief_learning_rate")
_PPO = ("ppo.", "advantages", "loss", *_REPLAYS, *_ANY_CRITIC, *_OUR_CRITIC, *_BELIEFS)
_UNUSED_BY_METHOD = {
    "replays": (*_ANY_CRITIC, *_OUR_CRITIC, "ppo.discount"),
    "critic": (*_REPLAYS, "ppo.discount"),
    "gae": (*_REPLAYS, *_OUR_CRITIC, "ppo.muon", "ppo.weight_decay"),
}


class UnusedKeyError(EuchreError):
    """Settings that would have no effect."""

    keys: tuple[str, ...] = ()


class Reason(NamedTuple):
    words: str
    deciders: tuple[str, ...]  # the keys that make it so


def unused_keys(config: Config) -> dict[str, Reason]:
    """Each dotted key that has no effect in `config`, with the first reason."""
    values, found = config.flat(), dict[str, Reason]()
    network, ppo, pool = config.network, config.ppo, config.pool

    def unused(condition: object, keys: tuple[str, ...], words: str, *deciders: str) -> None:
        """A key that ends in a dot stands for its whole section."""
        for key in values if condition else ():
            if key in keys or key.partition(".")[0] + "." in keys:
                found.setdefault(key, Reason(words, deciders))

    def unused_with(decider: str, condition: object, *keys: str) -> None:
        value = "not set" if values[decider] is None else str(values[decider]).removesuffix(".0")
        unused(condition, keys, f"{decider} is {value}", decider)

    unused_with("algorithm.name", config.algorithm.name != "ppo", *_PPO)
    unused_with("advantages", True, *_UNUSED_BY_METHOD.get(config.advantages, ()))
    unused_with("ppo.action_values", not ppo.action_values, "ppo.surprise_weight")
    unused_with("ppo.anchor", not ppo.anchor, "ppo.anchor_weight")
    unused_with("start_from", not config.start_from, "ppo.critic_warmup")
    has_loners = config.random_rules or any(rules.going_alone for rules in config.rule_sets)
    prices = tuple(key for key in ("ppo.loner_bonus", "ppo.loner_cost") if values[key])
    unused(not has_loners, prices, "the rules allow no lone call", "rules", "random_rules")

    unused_with("network.module", network.module, "network.actor", *_BELIEFS)
    of_a_module = "network.arguments", "network.inputs", "network.suits"
    unused_with("network.module", not network.module, *of_a_module)
    no_features = network.module and network.inputs and "features" not in network.inputs
    words, deciders = "network.inputs lacks features", ("network.inputs", "network.module")
    unused(no_features, ("network.encoder",), words, *deciders)
    no_beliefs = network.encoder in ("plain", "detailed", "brief", "lean")
    unused_with("network.encoder", no_beliefs, *_BELIEFS)

    shares = "pool.opponent_share", "pool.partner_share"
    lists = "pool.bots", "pool.opponents", "pool.partners"
    unused_with(shares[0], not pool.opponent_share, "pool.opponents")
    unused_with(shares[1], not pool.partner_share, "pool.partners")
    is_seated = (pool.opponent_share and not pool.opponents) or (
        pool.partner_share and not pool.partners
    )
    words = "pool.opponent_share and pool.partner_share give it no seat"
    unused(not is_seated, ("pool.bots",), words, *shares, *lists[1:])
    of_snapshots = "pool.snapshots", "pool.snapshot_every", "pool.temperature"
    unused(SNAPSHOT not in pool.members, of_snapshots, "no snapshot is seated", *shares, *lists)
    return found


def used_values(config: Config) -> dict[str, Any]:
    """`config.flat()`, without the keys that have no effect."""
    unused = unused_keys(config)
    return {key: value for key, value in config.flat().items() if key not in unused}


def check_all_used(config: Config) -> None:
    """For a config made in Python, where we cannot tell what was written from what was not."""
    values, plain = config.flat(), Config.model_validate(nested(used_values(config))).flat()
    for key, reason in unused_keys(config).items():
        if values[key] != plain[key]:
            raise UnusedKeyError(f"{key} has no effect, as {reason.words}. Leave it out.")
