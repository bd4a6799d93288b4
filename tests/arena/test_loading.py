import copy
import shutil

import numpy as np
import pytest

from euchre_agents import load_bot
from euchre_agents.bots.base import Bot
from euchre_agents.bots.names import split_team, tidy_name
from euchre_env import EuchreError, Game


def plays_legally(bot):
    game = Game("tournament", seed=1)
    return isinstance(bot, Bot) and bot.act(game.view(game.to_act)) in game.legal_actions()


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("random", "RandomBot"),
        (" Rules ", "RulesBot"),
        ("CLUB", "ClubBot"),
        ("champion", "PolicyBot"),
        ("search", "SearchBot"),
        ("Champion + Search", "LookaheadBot"),
    ],
)
def test_built_in_names_forgive_case_and_spaces(name, kind):
    assert type(load_bot(name)).__name__ == kind
    assert tidy_name(name) == name.lower().replace(" ", "")


@pytest.mark.parametrize(
    ("name", "sha256"),
    [
        ("champion-1", "79679ce0f72e0134dbd3d1d4d72e61a8"),
        ("champion-2", "761435556fb6a27a5fc8ff55164b01fc"),
    ],
)
def test_a_numbered_champion_keeps_its_weights_for_good(name, sha256):
    assert load_bot(name).policy.sha256.startswith(sha256)


def test_options_and_the_seed_reach_the_bot():
    search = load_bot("Search: Worlds = 1e1, plain=Yes", seed=7)

    assert (search.worlds, search.plain, search.seed) == (10, True, 7)
    assert load_bot("champion:Temperature=0.5").temperature == 0.5
    assert load_bot("champion+search:budget=1_000").budget == 1000


@pytest.mark.parametrize(
    "members",
    [
        ["club", "rules"],
        ["search:worlds=5,plain=true"],
        ["search:worlds=5,plain=true", "champion+search:budget=9"],
        [r"C:\runs\one", r"D:\bots\mine.py:make"],
        [r"C:\runs\one+search:budget=9", "runs/lr=0.1"],
    ],
)
def test_teams_part_at_the_comma_between_bots_only(members):
    assert split_team(" , ".join(members)) == members


def test_policies_load_from_folders_files_and_steps(run_folder):
    shutil.copytree(run_folder, "odd, name+search")
    names = [
        "run",
        run_folder,
        "run/best.safetensors",
        "run@Best",
        "run@30_000",
        "odd, name+search",
    ]
    latest = load_bot("champion").policy.weights["input"]

    assert all(np.array_equal(load_bot(name).policy.weights["input"], latest) for name in names)
    assert not np.array_equal(load_bot("run@0").policy.weights["input"], latest)
    assert load_bot("run@100+search:budget=8").budget == 8
    with pytest.raises(EuchreError, match=r"no saved policy '200'\. Did you mean '2000'"):
        load_bot("run@200")


def test_a_folder_does_not_shadow_a_built_in_name(run_folder):
    run_folder.rename("rules")

    assert [type(load_bot(name)).__name__ for name in ("rules", "./rules")] == [
        "RulesBot",
        "PolicyBot",
    ]


def test_users_bots_load_from_files_and_modules(bot_file, tmp_path, root):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "arena_test_neighbour.py").write_text("MOVE = 'Pass'")
    beside = bot_file("import arena_test_neighbour as n\nreturn n.MOVE", "sub/json.py")
    bot_file("return 24", "arena_test_module.py")

    for name in (beside, "arena_test_module:make", f"{root / 'examples' / 'my_bot.py'}:make"):
        assert plays_legally(copy.deepcopy(load_bot(name)))


def test_a_factory_that_returns_a_built_in_bot_keeps_its_speed(tmp_path):
    (tmp_path / "ours.py").write_text("from euchre_agents.bots.club import ClubBot")

    assert type(load_bot("ours.py:ClubBot")).__name__ == "ClubBot"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("rulez", "Unknown bot 'rulez'. Did you mean 'rules'?"),
        ("serch:worlds=5", "Did you mean 'search'?"),
        ("search:world=5", "no option 'world'. Did you mean 'worlds'?"),
        ("search:worlds=many", "worlds must be a whole number"),
        ("search:worlds=0", "worlds must be a whole number from 1"),
        ("search:plain", "Give plain one value"),
        ("search:worlds=1,worlds=2", "Give worlds one value"),
        ("rules:worlds=5", "rules takes no options"),
        ("club+search", "club is not a network"),
        ("club,rules", "a team of two"),
        ("club,rules,club", "two partners"),
        ("", "Name one bot"),
        (None, "a short text"),
        ("runs/gone", "no run folder or weights file at runs/gone"),
        (r"C:\runs\gone+search", "no run folder or weights file at C:"),
        (r"C:\bots\gone.py:make", "There is no file C:"),
        ("no_such_module.bots:make", "no Python module"),
        ("bad.py", "as in bad.py:make"),
        ("bad.py:nothin", "Did you mean 'nothing'?"),
        ("bad.py:nothing", "returned None"),
        ("bad.py:needy", "as in bad.py:needy:seed=VALUE"),
        ("worse.py:make", "worse.py, line 1: import absent_package"),
    ],
)
def test_a_bad_name_gets_its_cause(name, message, tmp_path):
    (tmp_path / "bad.py").write_text("def nothing(): pass\ndef needy(seed): pass\n")
    (tmp_path / "worse.py").write_text("import absent_package\n")

    with pytest.raises(EuchreError) as refused:
        load_bot(name)

    assert message in str(refused.value)


@pytest.mark.parametrize("name", ["search:worlds=2e6", "champion+search:budget=2e6"])
def test_a_search_that_is_too_large_is_told_its_true_limit(name):
    with pytest.raises(EuchreError, match="from 1 to 100,000, not 2000000"):
        load_bot(name)
