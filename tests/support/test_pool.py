"""The one pool of processes."""

import os
import signal
from contextlib import closing

import pytest

from euchre_agents.support.pool import Pool, WorkerEnded
from euchre_env.errors import EuchreError
from pool_jobs import act, wait_for_stop

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def outcomes(pool, jobs):
    ended = {event.job: event.outcome for event in pool.run(act, jobs) if event.outcome}
    return [ended[job].exception() or ended[job].result() for job in range(len(jobs))]


def test_a_worker_has_its_slots_environment_and_so_has_its_replacement():
    with closing(Pool(2, lambda slot: {"GPU": str(slot)})) as pool:
        assert outcomes(pool, ["gpu", "gpu"]) == ["0", "1"]
        died, refused = outcomes(pool, ["die", "refuse"])
        assert outcomes(pool, ["gpu", "gpu"]) == ["0", "1"]
        (failed,) = outcomes(pool, ["fail"])

    assert isinstance(died, WorkerEnded) and str(died) == "exited with status 9"
    assert type(refused) is EuchreError and "ZeroDivisionError" in str(failed)
    assert "GPU" not in os.environ


@pytest.mark.parametrize("by_signal", [False, pytest.param(True, marks=posix)])
def test_a_worker_that_is_stopped_runs_its_exit_handlers(tmp_path, by_signal):
    litter = tmp_path / "litter"

    with closing(Pool(1)) as pool:
        events = pool.run(wait_for_stop, [litter])
        pid = next(events).news
        assert litter.exists()
        if by_signal:
            os.kill(pid, signal.SIGTERM)
            assert next(events).outcome.exception().was_stopped

    assert not litter.exists()


def test_a_worker_that_will_not_stop_is_killed():
    pool = Pool(1)
    next(pool.run(act, ["hang"]))

    pool.close(0.05)

    assert pool.workers[0].child.status == (-signal.SIGKILL if os.name == "posix" else 1)


def test_errors_in_a_windows_code_page_are_passed_on_as_text(monkeypatch, capsys):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1252")

    with closing(Pool(1)) as pool:
        outcomes(pool, ["complain"])

    assert capsys.readouterr().err == "café closed\n"
