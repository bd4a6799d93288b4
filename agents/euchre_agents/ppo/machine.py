"""Getting the most from the processor: threads, denormals and precision."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

import torch

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class SecondThread:
    """Runs jobs in order beside the caller, or, with no executor, at once. Results are the same."""

    def __init__(self, executor: ThreadPoolExecutor | None = None) -> None:
        self._executor = executor

    def submit(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        if self._executor:
            return self._executor.submit(job, *args, **kwargs)
        done: Future[Result] = Future()
        done.set_result(job(*args, **kwargs))
        return done


@contextmanager
def use_threads(threads: int, one_stream: bool) -> Iterator[SecondThread]:
    """Share `threads` between two streams of work, which beats splitting each small product.

    Ranks must exchange gradients in one agreed order, so they ask for `one_stream`.
    """
    streams = 1 if one_stream or threads == 1 else 2

    def prepare() -> None:
        torch.set_num_threads(threads // streams)
        torch.set_flush_denormal(True)  # Adam's moments for rare inputs decay into slow denormals

    users_threads = torch.get_num_threads()
    executor = ThreadPoolExecutor(1, initializer=prepare) if streams == 2 else None
    prepare()
    try:
        yield SecondThread(executor)
    finally:
        if executor:
            executor.shutdown(cancel_futures=True)
        torch.set_num_threads(users_threads)
        torch.set_flush_denormal(False)


def padded(rows: int) -> int:
    """A batch size from a short list: torch compiles a bfloat16 product anew for each shape."""
    step = max(32, 1 << rows.bit_length() >> 5)
    return -(-rows // step) * step


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
