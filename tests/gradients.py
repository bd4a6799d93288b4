"""Holding the built-in network's kernels to its torch form."""

from concurrent.futures import ThreadPoolExecutor

import torch

from euchre_agents.network.trainable.inputs import Context
from euchre_agents.support.threads import Workers


def assert_kernels_match_torch(network, codes, least_gradient):
    """In outputs and gradients, and with the same bits on any number of threads."""
    targets = torch.randn(len(codes), network.columns)

    def results(outputs):
        loss = (outputs - targets).square().mean()
        return outputs.detach(), *torch.autograd.grad(loss, [*network.parameters()])

    theirs = results(network.by_choice_in_torch(codes))
    ours = results(network.by_choice(codes, Context()))
    with ThreadPoolExecutor(2) as pool:
        threaded = results(network.by_choice(codes, Context(workers=Workers(pool, 3))))

    for our, their, again in zip(ours, theirs, threaded, strict=True):
        assert our.abs().max() > least_gradient
        assert (our - their).abs().max() < 1e-3 * their.abs().max()
        assert torch.equal(our, again)
