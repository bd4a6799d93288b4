"""The Muon optimiser (Jordan et al., 2024), for the hidden layers' matrices.

torch's own always works in bfloat16, which is very slow on processors that lack it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.7750, 2.0315)  # pushes every singular value quickly towards 1


class Muon(torch.optim.Optimizer):
    """Momentum, with each step evened out so that weak directions move as far as strong ones."""

    def __init__(
        self, matrices: Iterable[Tensor], weight_decay: float, bfloat16: bool = False
    ) -> None:
        self.precision = torch.bfloat16 if bfloat16 else torch.float32
        super().__init__([{"params": list(matrices)}], {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                direction = orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM).to(self.precision))
                # Scaled to the typical size of Adam's step, so that they can share a rate.
                size = 0.2 * max(matrix.shape) ** 0.5
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(direction, alpha=-group["lr"] * size)


def orthogonalised(matrix: Tensor) -> Tensor:
    """`matrix` with its singular values all brought near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, factor, matrix, beta=linear)
    return matrix
