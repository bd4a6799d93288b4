"""What the packaged configs held in the last release, so that its runs resume under their names.

Only the keys that differ from the defaults are listed.
"""

from typing import Any

RELEASED: dict[str, dict[str, Any]] = {
    "quick": {},
    "smoke": {
        "total_steps": 100_000,
        "network": {"actor": [64, 32], "critic": [64, 32]},
        "ppo": {
            "tables": 256,
            "minibatch_hands": 32,
            "learning_rate": 8e-3,
            "critic_learning_rate": 1.2e-2,
        },
        "evaluation": {"games": 200},
    },
}
