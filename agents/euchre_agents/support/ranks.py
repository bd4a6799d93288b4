"""The processes that train together under torchrun. Alone, every operation here is trivial."""

import json
import os
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray
from torch import Tensor, distributed

from euchre_agents.support.tensor_file import Arrays
from euchre_agents.support.training_errors import TrainingStopped
from euchre_env.errors import EuchreError

# How long a silent rank is waited for. It must outlast rank 0's evaluations; a rank whose
# process dies is noticed at once.
_PATIENCE = timedelta(minutes=10)
_OLDEST_FOR_MPS = "2.10"  # the first to have `embedding_bag` there


@dataclass(frozen=True)
class Ranks:
    device: torch.device
    rank: int = 0
    size: int = 1
    bfloat16: bool = False  # whether torch multiplies in it

    def autocast(self) -> AbstractContextManager[Any]:
        return torch.autocast(self.device.type, torch.bfloat16) if self.bfloat16 else nullcontext()

    def average(self, gradients: Sequence[Tensor]) -> None:
        """Replace `gradients` with their mean over the ranks, in one message."""
        if self.size == 1 or not gradients:
            return
        flat = torch.cat([gradient.reshape(-1) for gradient in gradients]).to(self._wire)
        with _talking():
            distributed.all_reduce(flat)
        parts = (flat / self.size).split([gradient.numel() for gradient in gradients])
        for gradient, part in zip(gradients, parts, strict=True):
            gradient.copy_(part.view_as(gradient))

    def average_gradients(self, parameters: Iterable[Tensor]) -> None:
        """Give each parameter its mean gradient. One that the loss did not use counts as zero."""
        gradients = []
        for each in parameters:
            each.grad = torch.zeros_like(each) if each.grad is None else each.grad.to_dense()
            gradients.append(each.grad)
        self.average(gradients)

    def total(self, counts: NDArray[np.int64]) -> NDArray[np.int64]:
        if self.size == 1:
            return counts
        tensor = torch.tensor(counts, device=self._wire)
        with _talking():
            distributed.all_reduce(tensor)
        return tensor.cpu().numpy()

    def agree(self, number: int) -> bool:
        """Whether every rank gave the same `number`."""
        numbers = self.total(np.where(np.arange(self.size) == self.rank, number, 0))
        return bool((numbers == number).all())

    def share(self, arrays: Arrays, info: dict[str, Any]) -> tuple[Arrays, dict[str, Any]]:
        """Rank 0's arguments, on every rank: the others need no access to the run folder."""
        if self.size == 1:
            return arrays, info
        arrays = safetensors.numpy.load(self._share_bytes(safetensors.numpy.save(arrays)))
        return arrays, json.loads(self._share_bytes(json.dumps(info).encode()))

    @property
    def _wire(self) -> torch.device:
        """Where messages must be: nccl sends from a GPU, and gloo from the CPU."""
        return self.device if self.device.type == "cuda" else torch.device("cpu")

    def _share_bytes(self, content: bytes) -> bytes:
        length = int(self.total(np.array([len(content) * (self.rank == 0)]))[0])
        buffer = bytearray(content if self.rank == 0 else length)
        tensor = torch.frombuffer(buffer, dtype=torch.uint8).to(self._wire)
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
    if not distributed.is_available():
        raise EuchreError("This build of torch has no torch.distributed. Train without torchrun.")
    from torch.distributed import PrefixStore, rendezvous  # type: ignore[attr-defined]

    # Parts of torch load this module late, and it keeps hold of any group that exists by then. A
    # group that outlives the run keeps its threads, which can abort the interpreter as it exits.
    import_module("torch.distributed.nn")
    with _talking():
        address = os.environ.get("EUCHRE_INIT_METHOD", "env://")
        store = next(rendezvous(address, rank, size, timeout=_PATIENCE))[0]
        # The store outlives a restart, and still holds the addresses of the ranks that died.
        attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
        store = PrefixStore(f"attempt-{attempt}", store)
        store.set_timeout(_PATIENCE)
        store.set(f"device-{rank}", f"{device.type} {device_name}")
        found = [store.get(f"device-{other}").decode().split() for other in range(size)]
    if len({kind for kind, _ in found}) > 1:
        if any(kind != "cpu" and name != "auto" for kind, name in found):
            raise EuchreError("The ranks ask for different devices. Give all the same, or auto.")
        device = torch.device("cpu")
    if device.type == "cuda":
        torch.cuda.set_device(device)
    with _talking():
        backend = "nccl" if device.type == "cuda" else "gloo"
        distributed.init_process_group(backend, None, _PATIENCE, size, rank, store)
    try:
        yield Ranks(device, rank, size)
    finally:
        distributed.destroy_process_group()


def find_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not (torch.backends.mps if name == "mps" else torch.cuda).is_available():
        raise EuchreError(f"device is {name!r}, but torch finds no GPU. Set device to cpu or auto.")
    if name == "mps":
        if torch.__version__ < _OLDEST_FOR_MPS:
            raise EuchreError(
                f"device: mps needs torch {_OLDEST_FOR_MPS} or newer, and this is "
                f"{torch.__version__}. Upgrade torch, or set device to cpu."
            )
        return torch.device("mps")
    index, gpus = int(os.environ.get("LOCAL_RANK", "0")), torch.cuda.device_count()
    if (ranks := max(int(os.environ.get("LOCAL_WORLD_SIZE", "1")), index + 1)) > gpus:
        raise EuchreError(
            f"This host has {ranks} ranks and {gpus} GPU{'s' * (gpus != 1)}, and each rank needs "
            "its own. Lower --nproc-per-node, or set device to cpu."
        )
    return torch.device("cuda", index)


def gpu_count() -> int:
    return torch.cuda.device_count()


def uses_bfloat16(precision: str, ranks: Ranks) -> bool:
    """`auto` takes it only if every rank has a GPU that does.

    On a CPU, torch would compile each product anew for every size of batch.
    """
    if precision != "auto" or ranks.device.type != "cuda":
        return precision == "bfloat16"
    able = torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(ranks.total(np.array([int(able)]))[0] == ranks.size)


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        traceback.clear_frames(error.__traceback__)  # they too would keep the group alive
        cause = str(error).strip().partition("\n")[0]
        raise TrainingStopped(f"Lost contact with another rank ({cause}).") from None
