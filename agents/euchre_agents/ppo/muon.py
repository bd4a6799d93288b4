"""The Muon optimiser (Jordan et al., 2024), for the hidden layers' matrices.

torch's own always works in bfloat16, which is very slow on processors that lack it.
"""

import torch
from torch import Tensor

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.7750, 2.0315)  # pushes every singular value quickly towards 1


def muon_direction(gradient: Tensor, momentum: Tensor) -> Tensor:
    """Momentum, evened out so that weak directions move as far as strong ones.

    It is scaled to the typical size of Adam's step, so that the two can share a learning rate.
    """
    momentum.lerp_(gradient, 1 - _MOMENTUM)
    size: float = 0.2 * max(gradient.shape) ** 0.5
    return size * orthogonalised(gradient.lerp(momentum, _MOMENTUM))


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
