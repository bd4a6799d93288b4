"""A user's module, as the trainer needs it."""

from torch import Tensor, nn

from euchre_agents.network.policy import Design
from euchre_agents.network.user_module import ModulePolicy, UserModule
from euchre_agents.ppo.machine import Workers
from euchre_agents.support.user_code import UserCodeError
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.observation import OBSERVATION_SIZE
from euchre_env.engine.table import Tables

_NARROWEST = 16  # a thinner matrix is likely an input or an output layer, which suit Adam better


class TrainedModule(UserModule):
    def __init__(self, design: Design) -> None:
        super().__init__(design)
        if not any(parameter.requires_grad for parameter in self.parameters()):
            raise UserCodeError(f"{self.who} has no parameters to learn.")

    def outputs(self, features: Tables, workers: Workers) -> Tensor:
        logits: Tensor = self.train()(features)
        return logits

    def player(self) -> ModulePolicy:
        return ModulePolicy(self)

    def matrices(self) -> list[nn.Parameter]:
        layers = (layer for layer in self.modules() if type(layer) is nn.Linear)
        return [
            layer.weight
            for layer in layers
            if layer.in_features != OBSERVATION_SIZE
            and layer.out_features != NUM_ACTIONS
            and min(layer.weight.shape) >= _NARROWEST
            and isinstance(layer.weight, nn.Parameter)
        ]
