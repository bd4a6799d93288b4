"""Exact exploitability and the `optimal` bot. test_openspiel.py checks them against a peer."""

import json
import random

import numpy as np
import pytest

from bot_tools import new_tables, steps
from euchre_agents import Bot, PolicyBot, exploitability, load_bot
from euchre_agents.bots.policy import CHAMPION_1
from euchre_agents.cli.main import main
from euchre_agents.exact import optimal
from euchre_agents.exact.tree import game_tree, is_solvable
from euchre_env import CALL, PASS, EuchreError, Rules, View, parse_cards
from euchre_env.engine.batch import legal_masks

TINY = Rules.preset("tiny")


def legal(views):
    return legal_masks(views)[:, None] >> np.arange(33) & 1


class Given(Bot):
    """A bot whose probabilities are those of a function."""

    def __init__(self, probabilities):
        self.probabilities = probabilities

    def act_batch(self, views):
        return self.probabilities(views).argmax(axis=1)


def sure(bot):
    return lambda views: np.eye(33)[bot.act_batch(views)]


def test_uniform_play_has_the_reference_figures():
    result, tree = exploitability("random", "tiny"), game_tree(TINY)

    assert (tree.deals, 4 * len(tree.views)) == (1120, 91_296)
    assert result == result.exploitability == pytest.approx(1.242498, abs=1e-6)
    assert sum(result.stages.values()) == pytest.approx(result) == np.mean(result.by_seat)
    assert list(result.stages) == ["round 1", "round 2", "discard", "trick 1", "trick 2"]


@pytest.mark.parametrize("rule", ["stick_the_dealer", "must_hold_trump", "may_discard_upcard"])
def test_optimal_is_an_equilibrium_under_house_rules(rule):
    rules = {**TINY.changes(), rule: True}

    assert 0 <= exploitability("optimal", rules) < 0.001 < exploitability("rules", rules)


def test_optimal_wins_the_games_value_from_either_seat_at_any_score():
    bot, tables = load_bot("optimal"), new_tables(3000, [{**TINY.changes(), "hands": 2}])
    assert exploitability(bot, TINY).by_seat == pytest.approx((-0.9393, 0.9393), abs=0.001)

    for _ in steps((bot, bot), tables):
        pass

    dealers = tables["dealer"]
    nets = (tables["points"][:, 0] - tables["points"][:, 1]) * (1 - 2 * dealers)
    for seat in range(2):
        assert nets[dealers == seat].mean() == pytest.approx(0.9393, abs=0.1)


def test_a_solution_is_kept_and_a_damaged_one_is_made_again(cache_folder, capsys):
    def solves():
        optimal._solution.cache_clear()
        assert exploitability("optimal", "tiny") < 0.001
        return "Solving" in capsys.readouterr().err

    assert solves() and not solves()
    (file,) = cache_folder.iterdir()
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert solves()


def test_a_planted_mistake_is_the_costliest():
    best, (*hand, upcard) = load_bot("optimal"), parse_cards("Jc Jd As Js")

    def rash(views):
        shares, held = best.probabilities(views), sum(1 << card for card in hand)
        opening = (views["passes"] == 0) & (views["trump"] < 0) & (views["upcard"] == upcard)
        shares[opening & (views["hands"][:, 0] == held)] = np.eye(33)[[PASS, CALL + 3]].mean(0)
        return shares

    found = exploitability(Given(rash), TINY)

    mistake, other = found.costliest[:2]
    assert (mistake.view.hand, mistake.view.upcard) == (tuple(hand), upcard)
    assert (mistake.move, mistake.probability, mistake.better_move) == (CALL + 3, 0.5, PASS)
    assert mistake.chance == pytest.approx(4 / 1120)  # the dealer has any three of four cards
    assert mistake.chance * mistake.loss / 2 == pytest.approx(found.stages["round 1"], abs=0.0005)
    assert other.chance * other.loss < mistake.chance * mistake.loss / 10


def test_a_policy_is_measured_as_it_plays():
    greedy, sampling = PolicyBot(CHAMPION_1), PolicyBot(CHAMPION_1, temperature=1)

    assert exploitability(greedy, TINY) == exploitability(Given(sure(greedy)), TINY)
    assert exploitability(sampling, TINY) == pytest.approx(
        exploitability(Given(greedy.probabilities), TINY)
    )


def test_a_mixture_is_drawn_once_a_hand_and_not_at_each_move():
    def lowest(views):
        return np.eye(33)[legal(views).argmax(axis=1)]

    rules = sure(load_bot("rules"))
    mixed = exploitability([Given(lowest), "rules"], TINY, weights=[1, 3])
    blended = exploitability(Given(lambda views: (lowest(views) + 3 * rules(views)) / 4), TINY)
    alone = exploitability(Given(lowest), TINY), exploitability("rules", TINY)

    assert mixed < (alone[0] + 3 * alone[1]) / 4
    assert abs(mixed - blended) > 0.001
    assert exploitability(["random", "rules"], TINY, weights=[0, 2]) == alone[1]


def test_what_cannot_be_measured_is_refused():
    class Whimsical:
        def act(self, view):
            return random.choice(view.legal_actions())

    for bot, options, message in [
        (Whimsical(), {}, "Whimsical made different moves"),
        (Given(lambda views: np.full((len(views), 33), 1 / 33)), {}, "add up to 1"),
        (Given(lambda views: legal(views) * np.nan), {}, "add up to 1"),
        (Given(lambda views: np.ones(33)), {}, "a row of 33"),
        (["rules", "random"], {"weights": [1]}, "a weight of 0 or more for each"),
        ([], {}, "a weight of 0 or more for each"),
    ]:
        with pytest.raises(EuchreError, match=message):
            exploitability(bot, TINY, **options)


def test_a_larger_game_is_refused_with_its_size():
    larger = ["basic", "two-handed", {**TINY.changes(), "ranks": "JQKA"}]
    assert is_solvable("mini") and is_solvable(TINY) and not any(map(is_solvable, larger))
    with pytest.raises(EuchreError, match=r"1,601,600 deals.*limit is 4,000,000"):
        exploitability("random", larger[2])
    with pytest.raises(EuchreError, match=r"optimal needs a small.*mini and tiny"):
        next(steps([load_bot("optimal")] * 2, new_tables(2, ["tiny", "basic"])))


def test_the_command(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(["exploit", "rules", "--exact", *words])
        return stop.value.code, *capsys.readouterr()

    expected, data = exploitability("rules", TINY), json.loads(run("--rules", "tiny", "--json")[1])
    assert (data["exploitability"], data["stages"]) == (expected, expected.stages)
    assert View.from_dict(data["costliest"][0]["view"]) == expected.costliest[0].view
    assert f"{expected:.6f} points a hand against rules in tiny" in run("--rules", "tiny")[1]
    code, _, error = run()
    assert code == 2 and "'basic' has 4 players" in error
