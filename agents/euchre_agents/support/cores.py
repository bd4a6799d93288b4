"""How many processor cores this process may really use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CGROUPS, _MEMBERSHIPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    """The cores in the process's affinity, or fewer if a container's quota allows fewer."""
    affinity = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return min([len(affinity) or os.cpu_count() or 1, *_quotas()])


def control_groups(controller: str) -> Iterator[Path]:
    """The Linux control groups whose limits bind this process: its own, and those above it."""
    with suppress(OSError):
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):  # version 2 names none
                own = Path(group.lstrip("/"))
                yield from (_CGROUPS / controllers / each for each in (own, *own.parents))


def _quotas() -> Iterator[int]:
    for group in control_groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # no such file, or a quota of "max"
                quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
                if quota > 0:
                    yield math.ceil(quota / period)
