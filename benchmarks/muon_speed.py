"""A step of our Muon beside one of torch's, which always works in bfloat16. It needs torch 2.9."""

import argparse

import torch
from timing import median_rates

from euchre_agents.ppo.optimizer import muon_direction


def speed_ratio(shape: tuple[int, int], repeats: int) -> float:
    weights, momentum = torch.zeros(shape, requires_grad=True), torch.zeros(shape)
    weights.grad = gradient = torch.randn(shape)
    theirs = torch.optim.Muon([weights])

    def our_step() -> int:
        weights.detach().sub_(muon_direction(gradient, momentum), alpha=1e-3)
        return 1

    def their_step() -> int:
        theirs.step()
        return 1

    rates = median_rates({"ours": our_step, "theirs": their_step}, repeats)
    return rates["ours"] / rates["theirs"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    repeats = 1 if parser.parse_args().quick else 15
    torch.set_num_threads(1)
    for shape in ((64, 128), (256, 256)):
        print(f"{shape}: torch's takes {speed_ratio(shape, repeats):.0f} times as long as ours")
