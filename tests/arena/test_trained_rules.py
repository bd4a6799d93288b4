"""A policy plays the rules that it learned."""

import json

import numpy as np
import pytest

from euchre_agents import PolicyBot, dataset, evaluate, load_bot, play_match
from euchre_agents.bots.trained_rules import choose_rules
from euchre_agents.cli.options import read_rules
from euchre_agents.network.policy import Policy
from euchre_agents.network.policy_file import load_policy
from euchre_agents.search.exploitability import single_move_gains
from euchre_env import EuchreError, Rules
from weights_files import save

EIGHT_HANDS = Rules(going_alone=True, hands=8)


@pytest.fixture
def trained(root):
    """Writes a weights file that says it was trained under some rules, and gives its name."""
    weights = load_policy(root / "tests/fixtures/run-v1").weights

    def write(name, rules, **info):
        save(Policy(weights, {"rules": rules, **info}), f"{name}.safetensors")
        return f"{name}.safetensors"

    return write


@pytest.mark.parametrize(
    ("histories", "default", "chosen"),
    [
        (["basic"], "standard", "basic"),
        ([["tournament", "basic"]], "basic", "basic"),
        ([["standard", "tournament"], ["basic", "tournament"]], "basic", "tournament"),
        ([EIGHT_HANDS.changes()], "basic", EIGHT_HANDS.name),
        ([None], "standard", "standard"),
    ],
)
def test_unnamed_rules_are_those_that_every_policy_knows(trained, histories, default, chosen):
    names = [trained(number, rules) for number, rules in enumerate(histories)]
    bots = {name: load_bot(name) for name in [*names, "champion", "club"]}

    rules, notes = choose_rules(bots, None, default)

    assert (rules.name, notes) == (chosen, [])


def test_the_champions_and_a_policy_of_random_rules_know_every_house_rule(trained):
    names = ["champion", "champion-1+search", trained("any", "basic", random_rules=0.2)]
    bots = {name: load_bot(name) for name in names} | {"object": PolicyBot()}
    odd = Rules(must_hold_trump=True, target_score=5)

    assert choose_rules(bots, odd) == choose_rules(bots, None, odd) == (odd, [])


def test_policies_that_disagree_are_refused_until_rules_are_named(command, trained):
    bots = trained("a", "basic"), trained("b", "tournament") + "+search:budget=1"

    status, _, message = command(*bots)
    result = json.loads(command(*bots, "--rules", "basic", "--games", 2, "--json")[1])

    assert status == 2 and "a.safetensors was trained under 'basic'" in message
    (note,) = result["notes"]
    assert note.startswith(f"{bots[1]} was trained under 'tournament', not 'basic'")


def test_matches_and_datasets_follow_the_policy(command, trained, bot_file, capsys):
    mine, other = trained("mine", "tournament"), bot_file("return view.legal_actions()[0]")

    assert evaluate(mine, "club", games=2).rules.name == "tournament"
    assert "Rules: tournament" in command(mine, other, "--games", 2)[1]  # chosen in a worker
    assert "not 'standard'" in command(mine, "club", "--games", 2, "--rules", "standard")[1]
    dataset(load_bot(mine), PolicyBot(), games=1, out="own.npz")
    dataset(mine, games=1, out="other.npz", rules="basic")
    assert json.loads(str(np.load("own.npz")["about"]))["rules"] == "tournament"
    assert capsys.readouterr().err.count("was trained under") == 1


@pytest.mark.parametrize(
    "text",
    ["standard,hands=8", " Hands = 8 , STANDARD", "going-alone=yes,hands=8", EIGHT_HANDS.name],
)
def test_house_rules_are_typed_without_a_file(text):
    assert read_rules(text) == EIGHT_HANDS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hand=8", "Did you mean 'hands'"),
        ("hands=0", "at least 1"),
        ("basic,standard", "preset twice"),
        ("canadian_loner", "going_alone is off"),
    ],
)
def test_a_mistyped_house_rule_is_named(text, cause):
    with pytest.raises(EuchreError, match=cause):
        read_rules(text)


def test_play_match_and_the_test_of_single_moves_use_them_too(trained):
    bot = load_bot(trained("short", {"hands": 1}))

    assert play_match(bot, "rules", 4).hands == 4
    assert play_match(bot, "rules", 4, "basic").hands > 4
    with pytest.raises(EuchreError, match="single moves"):
        single_move_gains(load_bot(trained("small", "tiny")), 1)
