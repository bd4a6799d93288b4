"""What a config of format 1 meant, where today's differs."""

from typing import Any

# Its defaults. A file that says `version: 1`, as every run's own did, keeps them.
DEFAULTS: dict[str, Any] = {
    "total_steps": 20_000_000,
    "threads": 2,
    "advantages": "critic",
    "network.actor": [256, 128],
    "network.encoder": "plain",
    "ppo.tables": 2048,
    "ppo.minibatch_hands": 170,
    "ppo.learning_rate": 6e-3,
    "ppo.entropy_start": 0.06,
    "ppo.entropy_end": 0.004,
    "ppo.loner_bonus": 0.5,
    "ppo.bid_floor": 0.02,
    "replays.stage_shares": [1] * 6,
    "replays.sharpness": 1,
    "evaluation.points": 20,
}

# Each switch that a key has replaced: that key, and its values for false and for true.
SWITCHES = {
    "replays.enabled": ("advantages", "critic", "replays"),
    "network.detailed": ("network.encoder", "plain", "detailed"),
}


def ignored_beside_start(encoder: object) -> list[str]:
    """The keys that it ignored beside `start_from`, whose policy decided them."""
    names = ["actor", "module", "arguments", "suits"]
    if str(encoder).strip().lower() in ("plain", "detailed", "brief"):  # none grows into these
        names += ["encoder", "beliefs"]
    return [f"network.{name}" for name in names]


def minibatches(tables: int, minibatch_hands: int) -> int:
    """In an epoch: always an even number."""
    return 2 * max(1, round(tables / 2 / minibatch_hands))
