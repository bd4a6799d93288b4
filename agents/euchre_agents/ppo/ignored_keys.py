"""Keys that have no effect, given a config's other keys."""

from collections.abc import Mapping
from typing import Any

# The keys that each method has no use for.
_CRITIC_KEYS = ("network.critic_sees_hands", "ppo.action_values", "ppo.surprise_weight")
_REPLAY_KEYS = (
    "replays.enabled",
    "replays.always_above",
    "replays.stage_shares",
    "replays.shortcuts",
    "replays.sharpness",
)
_IGNORED = {
    "replays": (
        *_CRITIC_KEYS,
        "network.critic",
        "ppo.critic_learning_rate",
        "ppo.critic_warmup",
        "ppo.gae_lambda",
        "ppo.discount",
    ),
    "critic": (*_REPLAY_KEYS, "ppo.discount"),
    "gae": (*_REPLAY_KEYS, *_CRITIC_KEYS, "ppo.muon", "ppo.weight_decay"),
}


def ignored_keys(values: Mapping[str, Any], method: str) -> dict[str, str]:
    """Each such key, with the reason. `values` has every key of the config, dotted."""
    reasons = dict.fromkeys(_IGNORED.get(method, ()), f"advantages is {method}")
    if not values["replays.enabled"]:  # which then agrees with the method
        reasons.pop("replays.enabled", None)
    if method == "critic" and not values["ppo.action_values"]:
        reasons["ppo.surprise_weight"] = "ppo.action_values is false"
    if not values["network.module"]:
        reasons |= dict.fromkeys(["network.arguments", "network.suits"], "no module is named")
    if values["network.encoder"] != "beliefs" and not values["start_from"]:
        keys = ["network.beliefs", "ppo.belief_learning_rate"]
        reasons |= dict.fromkeys(keys, "network.encoder is not beliefs")
    if values["pool.partners"] and values["pool.opponents"]:
        reasons["pool.bots"] = "pool.partners and pool.opponents are both set"
    for role in ("partner", "opponent"):
        if not values[f"pool.{role}_share"]:
            reasons[f"pool.{role}s"] = f"pool.{role}_share is 0"
    return reasons
