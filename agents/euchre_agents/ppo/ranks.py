"""The processes that train together under torchrun. Alone, every operation here is trivial."""

import json
import os
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray
from torch import Tensor, distributed

from euchre_agents.ppo.errors import TrainingStopped
from euchre_agents.tensor_file import Arrays
from euchre_env.errors import EuchreError

# How long a silent rank is waited for. It must outlast rank 0's evaluations; a rank whose
# process dies is noticed at once.
_PATIENCE = timedelta(minutes=10)


@dataclass(frozen=True)
class Ranks:
    device: torch.device
    rank: int = 0
    size: int = 1

    def average(self, gradients: Sequence[Tensor]) -> None:
        """Replace `gradients` with their mean over the ranks, in one message."""
        if self.size == 1:
            return
        flat = torch.cat([gradient.reshape(-1) for gradient in gradients])
        with _talking():
            distributed.all_reduce(flat)
        parts = (flat / self.size).split([gradient.numel() for gradient in gradients])
        for gradient, part in zip(gradients, parts, strict=True):
            gradient.copy_(part.view_as(gradient))

    def total(self, counts: NDArray[np.int64]) -> NDArray[np.int64]:
        if self.size == 1:
            return counts
        tensor = torch.tensor(counts, device=self.device)
        with _talking():
            distributed.all_reduce(tensor)
        return tensor.cpu().numpy()

    def share(self, arrays: Arrays, info: dict[str, Any]) -> tuple[Arrays, dict[str, Any]]:
        """Rank 0's arguments, on every rank: the others need no access to the run folder."""
        if self.size == 1:
            return arrays, info
        arrays = safetensors.numpy.load(self._share_bytes(safetensors.numpy.save(arrays)))
        return arrays, json.loads(self._share_bytes(json.dumps(info).encode()))

    def _share_bytes(self, content: bytes) -> bytes:
        length = int(self.total(np.array([len(content) * (self.rank == 0)]))[0])
        buffer = bytearray(content if self.rank == 0 else length)
        tensor = torch.frombuffer(buffer, dtype=torch.uint8).to(self.device)
        with _talking():
            distributed.broadcast(tensor, 0)
        return bytes(tensor.cpu().numpy().tobytes())


@contextmanager
def join_ranks(device_name: str) -> Iterator[Ranks]:
    """Join the job that torchrun's environment describes, if there is one."""
    device = find_device(device_name)
    size, rank = int(os.environ.get("WORLD_SIZE", "1")), int(os.environ.get("RANK", "0"))
    if size == 1:
        yield Ranks(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    # The optimisers load this module, and it keeps hold of any group that exists by then. A group
    # that outlives the run keeps its threads, which can abort the interpreter as it exits.
    import_module("torch.distributed.nn")
    with _talking():
        distributed.init_process_group(
            "nccl" if device.type == "cuda" else "gloo",
            init_method=os.environ.get("EUCHRE_INIT_METHOD", "env://"),
            timeout=_PATIENCE,
            world_size=size,
            rank=rank,
        )
    try:
        yield Ranks(device, rank, size)
    finally:
        distributed.destroy_process_group()


def find_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise EuchreError("device is 'cuda', but torch finds no GPU. Set device to cpu or auto.")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        traceback.clear_frames(error.__traceback__)  # they too would keep the group alive
        cause = str(error).strip().partition("\n")[0]
        raise TrainingStopped(f"Lost contact with another rank ({cause}).") from None
