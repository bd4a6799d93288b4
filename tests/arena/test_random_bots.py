"""A bot that draws from the shared generators plays alike under one seed."""

import random
import time

import numpy as np
import pytest
import torch

from euchre_agents import Bot, ObservationBot, dataset, evaluate
from euchre_agents.arena import referee
from euchre_agents.support.random_streams import RandomStream
from euchre_env import Rules, View

SHORT = Rules(hands=2)
DRAWS = {
    "random": lambda count: random.randrange(count),
    "numpy": lambda count: np.random.randint(count),
    "torch": lambda count: int(torch.randint(count, ())),
}


class Drawing:
    def __init__(self, draw):
        self.draw = draw

    def act(self, view):
        legal = view.legal_actions()
        return legal[self.draw(len(legal))]


class InBatches(Bot):
    def act_batch(self, views):
        return np.array([random.choice(View(view[None]).legal_actions()) for view in views])


def sampling(observation, mask):
    return np.random.choice(np.flatnonzero(mask))


BOTS = {name: lambda draw=draw: Drawing(draw) for name, draw in DRAWS.items()}
BOTS |= {"batches": InBatches, "observing": lambda: ObservationBot(sampling)}


@pytest.mark.parametrize("kind", BOTS)
def test_one_seed_gives_one_match_and_one_dataset(kind):
    def results(seed):
        random.seed(), np.random.seed(), torch.seed()
        dataset(BOTS[kind](), games=2, rules=SHORT, seed=seed, out="d.npz")
        match = evaluate(BOTS[kind](), "rules", games=40, rules=SHORT, seed=seed).matches[0]
        return match, np.load("d.npz")["actions"].tolist()

    assert results(1) == results(1)


def test_threads_do_not_change_the_result(monkeypatch):
    def yielding(count):
        time.sleep(1e-6)  # lets another thread in
        return random.randrange(count)

    one = evaluate(Drawing(yielding), "rules", games=20, rules=SHORT, threads=1)
    monkeypatch.setattr(referee, "FAST", 0)  # as if the opponent were slow

    assert evaluate(Drawing(yielding), "rules", games=20, rules=SHORT, threads=3) == one


def test_a_stream_goes_on_where_it_stopped_and_leaves_the_callers_alone():
    def draws():
        return [draw(10**6) for draw in DRAWS.values()]

    with RandomStream(1):
        outer = draws() + draws()
    with RandomStream(2):
        inner = draws() + draws()

    stream = RandomStream(2)
    with RandomStream(1):
        found = []
        for _ in range(2):
            found += draws()
            with stream:
                found += draws()

    assert found == outer[:3] + inner[:3] + outer[3:] + inner[3:] and len(set(found)) == 12
