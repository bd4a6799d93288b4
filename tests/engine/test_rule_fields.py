"""A new field of `Rules` fails here until every place that must know it does.

The fields that set the size of the game are in tests/small_games.
"""

from dataclasses import fields, replace

import pytest

from euchre_agents import load_bot
from euchre_agents.rules_file import load_rules
from euchre_agents.table.wording import rules_summary
from euchre_env import BatchEnv, EuchreError, Game, Rules, from_egn, to_egn
from euchre_env.engine.table import RULES, rules_key
from euchre_env.rules import SIZES, SWITCHES
from playing import RULE_MIXES, SMALL_MIXES

BASE = Rules(going_alone=True)
OTHER_VALUES = {name: not getattr(BASE, name) for name in SWITCHES}
OTHER_VALUES |= {"loner_lead": "loner", "loner_euchre_points": 4, "target_score": 7, "hands": 3}


@pytest.fixture(params=[field.name for field in fields(Rules) if field.name not in SIZES])
def name(request):
    return request.param


@pytest.fixture
def changed(name):
    return replace(BASE, **{name: OTHER_VALUES[name]})


def test_a_table_holds_it(changed):
    assert Game(changed).rules == changed
    assert len(RULES) == len(fields(Rules))


def test_the_observation_and_the_policy_see_it(changed):
    env = BatchEnv(2, [BASE, changed], seed=[0, 0])
    seen, shares = env.reset().observations, load_bot("champion").probabilities(env.views())

    assert (seen[0] != seen[1]).any()
    assert (shares[0] != shares[1]).any()


def test_a_file_can_set_it(name, changed, tmp_path):
    (tmp_path / "rules.yaml").write_text(f"preset: standard\n{name}: {OTHER_VALUES[name]}")

    assert load_rules(tmp_path / "rules.yaml") == changed


def test_a_record_keeps_it(changed):
    game = Game(changed, seed=0)
    while not game.history:
        game.apply(game.legal_actions()[-1])

    assert from_egn(to_egn(game)).rules == changed


def test_the_table_offers_it_and_tells_of_it(name, changed, root):
    pages = root / "agents/euchre_agents/table/static"

    assert any(name in (pages / page).read_text("utf-8") for page in ("index.html", "new-game.js"))
    assert rules_summary(changed) != rules_summary(BASE)


def test_the_manual_has_it(name, root):
    assert f"\n| `{name}` |" in (root / "docs/rules.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("defend_alone", "does not play defending alone"),
        ("Farmers_Hand", "does not play the farmer's hand"),
        ("no_trump", "does not play no-trump calls"),
        ("go_alone", "Did you mean 'going_alone'"),
    ],
)
def test_a_house_rule_that_we_lack_is_named(key, message, tmp_path):
    (tmp_path / "rules.yaml").write_text(f"{key}: true")

    for rules in ({key: True}, tmp_path / "rules.yaml"):
        with pytest.raises(EuchreError, match=message):
            load_rules(rules)


def test_unlike_rules_have_unlike_keys():
    lengths = [{"target_score": n} for n in (1, 9, 1000)] + [{"hands": n} for n in (1, 9, 1000)]
    rules = [replace(mix, **length) for mix in RULE_MIXES + SMALL_MIXES for length in lengths]

    assert len({rules_key(table) for table in BatchEnv(len(rules), rules).tables}) == len(rules)
