"""What the packaged configs held in the last release, so that its runs resume under their names."""

from euchre_agents.ppo.config import Config
from euchre_agents.ppo.config_file import load_config

_SMOKE = {
    "total_steps": 100_000,
    "network": {"actor": [64, 32], "critic": [64, 32]},
    "ppo": {
        "tables": 256,
        "minibatch_hands": 32,
        "learning_rate": 8e-3,
        "critic_learning_rate": 1.2e-2,
    },
    "evaluation": {"games": 200},
}


def released_configs() -> dict[str, Config]:
    return {
        "quick": Config(),
        "smoke": Config.model_validate(_SMOKE),
        "strong": load_config(
            "champion-1", ["advantages=null", "replays.enabled=true", "threads=2"]
        ),
    }
