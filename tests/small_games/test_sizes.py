"""Games with fewer players, cards or tricks, in the engine, the environments and the bots."""

import json
from collections import Counter
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from scipy.stats import chisquare

from bot_tools import move_of, new_tables, steps
from euchre_agents import load_bot, load_rules
from euchre_agents.analysis.playout import Shortcuts, play_on
from euchre_agents.bots.policy import CHAMPION
from euchre_agents.network.inputs import find_encoder
from euchre_env import (
    BatchEnv,
    DealError,
    EuchreError,
    Game,
    Rules,
    RulesError,
    euchre_v0,
    write_egn,
)
from euchre_env.position import checked_views
from euchre_env.rendering.image import render_image
from playing import RULE_MIXES, SMALL_MIXES, masked_choice, play

PRESETS = ["two-handed", "mini", "tiny"]


def mini(moves=""):
    game = Game.from_deal(["Jh Ah Kc", "Jd As Ks"], "Kh", dealer=1, rules="mini")
    return play(game, moves) if moves else game


@pytest.mark.parametrize("ranks", ["akj", " J, K, A ", ["A", "j", "K"]])
def test_ranks_are_read_as_people_write_them(ranks, tmp_path):
    (tmp_path / "rules.yaml").write_text(f"players: 2\ntricks: 3\nranks: {json.dumps(ranks)}")

    assert Rules(players=2, tricks=3, ranks=ranks).name == "mini"
    assert load_rules(tmp_path / "rules.yaml").name == "mini"
    assert Rules(ranks=[9, 10, *"JQKA"]) == Rules()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"players": 3}, "players must be 2 or 4"),
        ({"tricks": 3.0}, "tricks must be a whole number"),
        ({"ranks": "9TQKA"}, "J among them"),
        ({"ranks": "9TJJQKA"}, "each once"),
        ({"ranks": "89TJQKA"}, "some of 9TJQKA"),
        ({"ranks": "JKA", "tricks": 3}, "12 cards, but 4 hands of 3 and an upcard need 13"),
        ({"players": 2, "going_alone": True}, "nobody has a partner"),
    ],
)
def test_an_impossible_size_is_refused(fields, message):
    with pytest.raises(RulesError, match=message):
        Rules(**fields)


def test_the_full_game_keeps_its_json_and_its_records_size():
    tables = BatchEnv(len(RULE_MIXES), RULE_MIXES).tables

    assert tables.itemsize == 136
    assert list(Rules().to_dict())[-2:] == ["target_score", "hands"]
    assert all(Rules.of(rules.to_dict()) == rules for rules in SMALL_MIXES)


def test_every_deal_of_tiny_is_equally_likely():
    tables = BatchEnv(50_000, "tiny", seed=0).tables
    deals = Counter(zip(*tables["hands"].T, tables["upcard"], tables["dealer"], strict=True))

    assert len(deals) == 2 * 1120
    assert chisquare(list(deals.values())).pvalue > 0.001


def test_a_scripted_deal_and_a_seat_must_fit_the_game():
    for hands, dealer, message in [
        (["Jh Ah Kc", "Jd As Qs"], 1, "Qs is not in this game's deck"),
        (["Jh Ah Kc", "Jd As"], 1, "Give every seat three"),
        (["Jh Ah Kc"], 1, "two hands"),
        (["Jh Ah Kc", "Jd As Ks"], 3, "dealer must be 0 or 1"),
    ]:
        with pytest.raises(DealError, match=message):
            Game.from_deal(hands, "Kh", dealer, rules="mini")
    with pytest.raises(DealError, match="seat must be 0 or 1"):
        mini().view(2)


@pytest.mark.parametrize(
    ("field", "value"),
    [("dealer", 3), ("upcard", 0), ("passes", 4), ("hands", [0b111, 0, 0, 0]), ("played", 4)],
)
def test_a_record_outside_its_games_size_is_refused(field, value):
    view = mini("pass,pass").view(0).record.copy()
    view[field] = value

    with pytest.raises(EuchreError, match="not a position of any game"):
        checked_views(view)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("rules", PRESETS)
def test_pettingzoo_has_two_agents_and_passes_its_tests(rules):
    assert euchre_v0.env(rules).possible_agents == ["player_0", "player_1"]
    api_test(euchre_v0.env(rules), num_cycles=60)
    seed_test(lambda: euchre_v0.env(rules), num_cycles=20)


def test_gymnasiums_rewards_add_up_to_the_score():
    envs = gymnasium.make_vec("euchre_env/Euchre-v0", 8, rules="mini", opponents="random")
    (_, infos), chance = envs.reset(seed=0), np.random.default_rng(0)
    totals, finished = np.zeros(8), 0
    for _ in range(60):
        _, rewards, ended, _, infos = envs.step(masked_choice(infos["action_mask"], chance))
        totals += rewards
        assert (totals == infos["score"][:, 0] - infos["score"][:, 1])[ended].all()
        totals[ended], finished = 0, finished + ended.sum()
    assert finished >= 8


def test_a_batch_may_mix_sizes_and_pays_no_empty_seat():
    env, chance = BatchEnv(2, ["tiny", "basic"], seed=0), np.random.default_rng(0)
    step, paid = env.reset(), np.zeros((2, 4))
    for _ in range(50):
        step = env.step(masked_choice(step.action_masks, chance))
        paid += abs(step.rewards)
    assert (paid > 0).tolist() == [[True, True, False, False], [True] * 4]


def test_the_observation_and_every_encoder_tell_all_sizes_apart():
    env = BatchEnv(len(SMALL_MIXES) + 1, [*SMALL_MIXES, "basic"], seed=0)
    seen = env.reset().observations
    sizes = {(row[:24].sum(), *row[120:144], *row[216:232]) for row in seen}
    assert len(sizes) == len(seen)

    views = mini().view(0).record.repeat(2)
    views["rules"][1] = replace(Rules.preset("mini"), ranks="JQKA").packed()
    for name in ("plain", "detailed", "brief", "beliefs"):
        first, second = find_encoder(name).encode(views)
        assert set(first["inputs"][: first["size"]]) > set(second["inputs"][: second["size"]])


def test_two_players_see_a_position_alike_from_either_seat():
    bot = load_bot("random")
    for _, views, _ in steps((bot, bot), new_tables(20, [{"players": 2, "hands": 2}])):
        mirrored = views.copy()
        for name in ("hands", "played", "voids", "score", "tricks"):
            mirrored[name][:, :2] = views[name][:, 1::-1]
        for name in ("players", "trick_winners", "winning_seat", "to_act", "dealer", "maker"):
            mirrored[name] ^= views[name] >= 0
        mirrored["viewer"] ^= 1
        for encoder in map(find_encoder, ("detailed", "lean", "beliefs")):
            for one, other in zip(encoder.encode(views), encoder.encode(mirrored), strict=True):
                assert (one["inputs"] == other["inputs"])[: one["size"]].all()
                assert (one["traits"] == other["traits"])[: one["choices"]].all()


def test_rules_counts_only_the_cards_and_the_opponent_that_there_are():
    bot = load_bot("rules")
    game = Game.from_deal(["Jh Ah Kc", "Ac As Ks"], "Kd", dealer=1, rules="mini")
    assert move_of(bot, play(game, "pass,pass,call h")) == "Jh"
    assert move_of(bot, play(game, "Jh,Ks")) == "Kc"  # the only opponent has no trump to draw
    for _ in steps((bot, load_bot("random")), new_tables(len(SMALL_MIXES), SMALL_MIXES)):
        pass  # which checks that every move is legal


@pytest.mark.parametrize("shortcuts", list(Shortcuts)[1:])
def test_shortcuts_give_the_points_of_playing_every_card(shortcuts):
    bot, tables = load_bot("rules"), new_tables(20 * len(SMALL_MIXES), SMALL_MIXES)
    cut = tables.copy()

    nets = play_on(cut, lambda _, views: bot.act_batch(views), shortcuts)

    assert (cut["to_act"] >= 0).mean() > 0.1
    random = load_bot("random")
    assert (play_on(cut, lambda _, views: random.act_batch(views), Shortcuts.NONE) == nets).all()


@pytest.mark.parametrize("name", ["club", "search", "champion", "champion-1", "champion+search"])
def test_a_bot_of_the_full_game_refuses_by_name_and_says_what_can(name):
    views = BatchEnv(2, ["basic", {"tricks": 3}]).views()

    with pytest.raises(RulesError, match=f"{name[:6]}.* only the full game .*'tricks=3'.*random"):
        load_bot(name).act_unchecked(views)


def test_plain_search_and_any_trained_policy_play_small_games():
    bots = load_bot("search:plain=true,worlds=3"), load_bot(CHAMPION)
    tables = new_tables(len(SMALL_MIXES), [replace(rules, hands=1) for rules in SMALL_MIXES])

    assert sum(len(rows) for rows, _, _ in steps(bots, tables)) > 8 * len(tables)


def test_a_record_refuses_a_small_game(tmp_path):
    with pytest.raises(RulesError, match="EGN knows only the full game"):
        write_egn(tmp_path / "game.egn", mini(), in_progress=True)
    assert not list(tmp_path.iterdir())


def test_text_and_pictures_show_two_players():
    game = mini("call h,Ks,Jh")

    assert str(game.view(1)).splitlines()[2:] == [
        "  player_0  ## ##              hearts",
        "> player_1  Jd Kh As           dealer",
        "Trick 1: 0:Jh",
        "Player 1 to play.",
    ]
    left_side = render_image(game)[200:340, 60:200]
    assert len(np.unique(left_side.reshape(-1, 3), axis=0)) == 1
    assert str(play(game, "Kh,Ah,Jd,As,Kc").history[0]).endswith("Euchred! Player 1 scores 2.")
