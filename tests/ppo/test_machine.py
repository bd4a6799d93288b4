import os
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pytest

from euchre_agents.support import cores
from euchre_agents.support.threads import Workers, thread_count


@pytest.mark.parametrize(
    ("memberships", "files", "expected"),
    [
        ("0::/job/step", {"job/cpu.max": "250000 100000", "job/step/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 16),
        (
            "4:cpu,cpuacct:/a",
            {"cpu,cpuacct/cpu.cfs_quota_us": "600000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            6,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_auto_keeps_to_the_affinity_and_the_quota(
    tmp_path, monkeypatch, memberships, files, expected
):
    for name, text in (files | {"memberships": memberships}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(cores, "_CGROUPS", tmp_path)
    monkeypatch.setattr(cores, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(16), raising=False)

    assert thread_count("auto") == expected
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    assert thread_count("auto") == max(1, expected // 2)


def test_every_worker_takes_part_and_results_and_errors_come_back():
    together = threading.Barrier(4, timeout=60)

    with ThreadPoolExecutor(3) as pool:
        workers = Workers(pool, 4)
        assert workers.map(lambda item: (together.wait(), item)[1], range(8)) == [*range(8)]
        with pytest.raises(ZeroDivisionError):
            workers.map(lambda item: 1 / item, range(-3, 4))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [10, 999])
def test_shares_cover_the_work_once_and_keep_to_their_limits(size):
    with ThreadPoolExecutor(3) as pool:
        workers, items = Workers(pool, 4), range(size)

    few = [items[each] for each in workers.shares(size, least=np.int64(4))]
    many = [items[each] for each in workers.shares(size, least=4, most=50)]

    assert [*chain(*few)] == [*chain(*many)] == [*items]
    assert 1 < len(few) <= 4 and 4 <= min(map(len, few)) >= max(map(len, few)) - 1
    assert min(map(len, many)) >= 4 and max(map(len, many)) <= 50 and len(many) % len(few) == 0


def test_the_next_result_is_made_while_the_last_is_used_and_both_may_share_work():
    together = threading.Barrier(2, timeout=60)

    with ThreadPoolExecutor(3) as pool:
        workers = Workers(pool, 4)

        def results():
            yield 1
            together.wait()
            yield sum(workers.map(abs, [-1, -1]))
            together.wait()

        used = [(together.wait(), each, workers.count)[1:] for each in workers.one_ahead(results())]

    assert (used, workers.count) == ([(1, 2), (2, 2)], 4)
