import itertools

import pytest

from euchre_agents.reporting import progress
from euchre_agents.reporting.progress import Pace, progress_bar


@pytest.mark.parametrize("before", [0, 50_000])
def test_compiling_and_starting_do_not_count_in_the_rate(before):
    pace, seconds = Pace(), [0, 40, 1, 1, 20, *[1] * 2000]  # the fourth step compiles as well

    rates = [
        pace.measure(before + 100 * step, now)
        for step, now in enumerate(itertools.accumulate(seconds))
    ]

    assert rates[:4] == [None, None, 100, 100] and set(rates[8:]) == {100}


def test_a_log_gets_a_line_now_and_then(monkeypatch, capsys):
    clock = itertools.count(step=3)
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))

    with progress_bar("games") as show:
        for played in range(0, 900, 100):
            show(played, 2000, "\x1b")

    assert capsys.readouterr().err.splitlines() == [
        r" 15%  300 of 2,000 games  0:00:51 left  \x1b",
        r" 35%  700 of 2,000 games  0:00:39 left  \x1b",
    ]
