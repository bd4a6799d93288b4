"""Refusing, before it trains, a module whose saved policy would not be the one that learned."""

import torch
from torch import Tensor

from euchre_agents.network.policy import Design
from euchre_agents.network.trainable.inputs import Context, Inputs
from euchre_agents.network.trainable.user_module import (
    ModuleNetwork,
    chances,
    evaluating,
    sample_views,
)
from euchre_agents.support.outputs import say
from euchre_agents.support.user_code import UserCodeError, blamed
from euchre_env.engine.cards import CALL_ALONE
from euchre_env.engine.table import Tables

_NOISE = 0.05  # added to the weights, as a last layer that starts at zero would hide every fault
_TOLERANCE = 1e-3  # of the logits' spread; rounding depends on the size of the batch
_HALF_TOLERANCE = 0.1  # the same, for a module that works in 16 bits


def check_module(design: Design) -> None:
    """Raise a `UserCodeError` that names the module's file and its fault, if it has one."""
    context, views = Context(design["suits"]), sample_views()
    with torch.random.fork_rng(devices=[]):
        network = ModuleNetwork(design, context)
        _take_a_step(network, Inputs(views, context))
        rebuilt = ModuleNetwork(design, context)  # from other random numbers, as when it is loaded
        rebuilt.load_arrays(network.arrays())
        first, second = _answers(network, views), _answers(network, views)
        some = torch.arange(len(views) - 1, 0, -3)
        among_others, again = _answers(network, views[some.numpy()]), _answers(rebuilt, views)
    if network.files_read:
        say(
            f"warning: {network.who} reads {', '.join(sorted(network.files_read))}. No copy is "
            "kept with its weights, so they will load only while that is in place."
        )
    is_half = any(each.element_size() == 2 for each in network.parameters())
    tolerance = (_HALF_TOLERANCE if is_half else _TOLERANCE) * first.std() + 1e-6

    def differ(one: Tensor, other: Tensor) -> bool:
        return bool((one - other).abs().max() > tolerance)

    if differ(first, second):
        fault = (
            "answers the same positions in two ways. In eval() mode it must keep no state between "
            "calls and draw no random numbers. For memory of the hand, add history to "
            "network.inputs."
        )
    elif differ(first[some], among_others):
        fault = (
            "lets the rows of a batch affect each other. Each row is another seat's position. "
            "A recurrent or attention layer may need batch_first=True."
        )
    elif differ(first, again):
        fault = (
            "plays differently when it is built again from its state_dict. Keep its layers in an "
            "nn.ModuleList, not a plain list, and its other tensors by register_buffer."
        )
    else:
        return
    raise UserCodeError(f"{network.who} {fault}")


def _take_a_step(network: ModuleNetwork, inputs: Inputs) -> None:
    """Go through a step of learning, so that whatever that changes or breaks is seen."""
    learning = [each for each in network.parameters() if each.requires_grad]
    if not learning:
        raise UserCodeError(f"{network.who} has no parameters to learn.")
    loss = network.by_choice(inputs).sum()
    with blamed(f"{network.who}, in its backward pass,"):
        loss.backward()
    with torch.no_grad():
        for parameter in filter(torch.is_floating_point, learning):
            parameter.add_(torch.randn_like(parameter), alpha=_NOISE)


def _answers(network: ModuleNetwork, views: Tables) -> Tensor:
    inputs = Inputs(views, network.context)
    with evaluating(network):
        logits = network(inputs)
    chances(logits, inputs, network.who)  # which refuses what is not finite
    # Probabilities sum to 1, or to a little more once the calls' are added to the lone calls'.
    sums_to_one = (logits[:, :CALL_ALONE].sum(1) <= 1.001) & (logits.sum(1) >= 0.999)
    if sums_to_one.all() and (logits >= 0).all():
        raise UserCodeError(
            f"{network.who} returns probabilities, from which it would barely learn. Return "
            "logits: leave out the last softmax."
        )
    return inputs.by_choice(logits)
