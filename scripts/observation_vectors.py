"""Write examples/observation_vectors.json, for testing a port of the observation."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from euchre_env import OBSERVATION_LAYOUT, PASS, Game, Rules, View
from euchre_env.engine.observation import observe_views

FILE = Path(__file__).resolve().parent.parent / "examples" / "observation_vectors.json"
RULE_SETS = (
    Rules(),
    Rules.preset("tournament"),
    Rules(going_alone=True, canadian_loner=True, loner_lead="loner", hands=8),
    Rules(going_alone=True, must_hold_trump=True, loner_euchre_points=4, target_score=15),
    Rules(stick_the_dealer=True, may_discard_upcard=True, target_score=7),
    Rules.preset("mini"),
)


def random_views() -> Iterator[View]:
    """Of the seat to act, in games with enough passes to throw hands in."""
    draw = random.Random(0).random  # the one method that every Python keeps the same
    for seed, rules in enumerate(RULE_SETS):
        game = Game(rules, seed)
        while not game.is_over:
            yield (view := game.view(game.to_act))
            legal = view.legal_actions()
            game.apply(PASS if PASS in legal and draw() < 0.75 else legal[int(draw() * len(legal))])


def cases(view: View, observation: np.ndarray) -> set[object]:
    """What a position tests: its numbers that are not zero, and what is easy to get wrong."""
    data = view.to_dict()
    down = [move["action"] for move in data["trick"]]
    left_bower = view.trump is not None and "J" + "cdhs"[view.trump ^ 3]
    turn = down.index(left_bower) if left_bower in down else None
    return {*np.flatnonzero(observation), ("left", turn), (view.rules, view.phase == "play")}


def vectors() -> str:
    """A few positions that between them have every case."""
    views = list(random_views())
    observations, masks = observe_views(np.concatenate([view.record for view in views]))
    untested, lines = list(map(cases, views, observations)), []
    while any(untested):
        row = max(range(len(views)), key=lambda row: len(untested[row]))
        untested = [each - untested[row] for each in untested]
        numbers = observations[row].astype(float).round(6)
        vector = {
            "view": views[row].to_dict(),
            "observation": [int(each) if each.is_integer() else each for each in numbers],
            "action_mask": masks[row].tolist(),
        }
        lines.append(json.dumps(vector, separators=(",", ":")))
    layout = {name: [part.start, part.stop] for name, part in OBSERVATION_LAYOUT.items()}
    listed = ",\n".join(lines)
    return f'{{"format_version": 1,\n"layout": {json.dumps(layout)},\n"vectors": [\n{listed}\n]}}\n'


if __name__ == "__main__":
    FILE.write_text(vectors(), "utf-8", newline="\n")
