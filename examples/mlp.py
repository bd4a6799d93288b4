"""A network of your own: a multilayer perceptron on the public observation.

python train.py --config examples/mlp.yaml
"""

from torch import nn

from euchre_env import NUM_ACTIONS, OBSERVATION_SIZE


def make(width: int = 192) -> nn.Module:
    return nn.Sequential(
        nn.Linear(OBSERVATION_SIZE, width),
        nn.LayerNorm(width),
        nn.GELU(),
        nn.Linear(width, width // 2),
        nn.LayerNorm(width // 2),
        nn.GELU(),
        nn.Linear(width // 2, NUM_ACTIONS),
    )
