"""Released names. The built-in network is in `networks/`."""

from euchre_agents.network.code import Codes, checked_codes
from euchre_agents.network.layers import STATE_VALUE, Floats, num_inputs
from euchre_agents.network.sparse import scatter
from euchre_agents.ppo.networks.built_in import Network
from euchre_env.engine.jit import kernel
from euchre_env.errors import EuchreError

__all__ = ["STATE_VALUE", "Network", "input_gradient"]


def input_gradient(
    codes: Codes, hidden_too: bool, units: Floats, upstream: Floats, gradient: Floats
) -> None:
    """Add to `gradient` that of the weights with which `layers.input_layer` gave `units`."""
    if gradient.ndim != 2 or not units.shape == upstream.shape == (len(codes), gradient.shape[1]):
        raise EuchreError("units and upstream must have a row for each code, as wide as gradient.")
    _input_gradient(checked_codes(codes), upstream * (units > 0), gradient)


@kernel
def _input_gradient(codes: Codes, passed: Floats, gradient: Floats) -> None:
    for row in range(len(codes)):
        code = codes[row]
        scatter(passed[row], gradient, code.inputs, code.amounts, num_inputs(code))
