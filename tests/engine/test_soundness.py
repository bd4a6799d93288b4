"""Records from outside get an error, never a crash or a wrong move."""

import numpy as np
import pytest

from euchre_env import BatchEnv, EuchreError, Game, View, euchre_v0
from euchre_env.engine.batch import mover_views, start_games, try_actions
from euchre_env.position import checked_views
from playing import RULE_MIXES, deal, play, positions

HANDS = ["Jh Jd Ah Kh Qh", "9c Tc Jc Qc Kc", "9d Td Qd Kd Ad", "9s Ts Js Qs Ks"]
# Values that no field of the position below can have.
OUT_OF_RANGE = {
    "hands": -1, "played": 1 << 24, "hands_played": -1, "score": -1, "plays": 24, "players": 4,
    "trick_winners": 4, "voids": 16, "tricks": 6, "points": 5, "num_plays": 20, "trick_size": 4,
    "led_suit": 4, "winning_card": 24, "winning_seat": 4, "phase": 6, "to_act": 100, "dealer": -1,
    "upcard": -1, "discard": 24, "passes": 9, "trump": -1, "maker": 4, "sitting_out": 1,
    "thrown_in_run": 51, "viewer": -2, "rules": 0, "truncated": True,
}  # fmt: skip


@pytest.fixture
def game():
    return play(deal(*HANDS, upcard="9h"), "call h,9s,Jh,9c,9d,9h,Jd")


def test_every_view_of_real_games_passes():
    for seed, rules in enumerate(RULE_MIXES[::16]):
        for game in positions(rules, seed):
            for position in (game, *game.history[-1:]):
                checked_views(position.view(game.hands_played % 4).record, movers=False)
            if not game.is_over:
                checked_views(game.view(game.to_act).record)


def test_views_come_back_as_kernels_take_them():
    views = BatchEnv(6, seed=0).views()
    frozen = np.frombuffer(views.tobytes(), views.dtype)

    assert checked_views(views) is views
    for given in (frozen, views[::2], views.view(np.recarray), views[:0]):
        taken = checked_views(given)
        assert taken.flags.carray and type(taken) is np.ndarray and (taken == given).all()


def test_what_is_not_the_movers_view_is_named(game):
    view = game.view(1)
    over = play(deal(upcard="9h"), "pass," * 7 + "pass").history[0]

    for given, message in [
        (game.record, "a whole table"),
        (game.view(2).record, "view of seat 2, but seat 1 is to act"),
        (over.view(0).record, "a finished hand"),
        (view, "got: View"),
        (view.record[None], r"shape \(1, 1\)"),
        (np.zeros((3, 288), np.float32), "array of float32"),
    ]:
        with pytest.raises(EuchreError, match=message):
            checked_views(given)


def test_every_field_has_a_range_but_the_seed(game):
    assert set(game.record.dtype.names) - set(OUT_OF_RANGE) == {"seed"}


@pytest.mark.parametrize(("field", "value"), OUT_OF_RANGE.items())
def test_a_field_out_of_range_is_refused_at_every_door(game, field, value):
    view, batch, env = game.view(1).record.copy(), BatchEnv(2), euchre_v0.raw_env()
    env.reset()
    env.game, batch.tables[1] = game, game.record[0]
    view[field] = game.record[field] = batch.tables[field][1] = value

    for call in (
        lambda: checked_views(view),
        lambda: View(view).legal_actions(),
        lambda: game.apply("Tc"),
        lambda: game.view(0),
        lambda: env.observe("player_0"),
        env.state,
        lambda: batch.step([24, 1]),
        lambda: batch.move([1], [1]),
        batch.views,
        batch.state,
        batch.deal,
    ):
        with pytest.raises(EuchreError, match="not a position of any game"):
            call()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("hands", [0, 0, 0, 0]),
        ("hands", [0, 0b1111, 0, 0]),  # with the 9c that it has played
        ("score", [10, 0]),
        ("played", 0),
        ("players", [0, 2, 1, 3, 0] + [-1] * 15),
        ("upcard", 1),  # which seat 1 holds
        ("discard", 1),
    ],
)
def test_cards_and_scores_that_disagree_are_refused(game, field, value):
    view = game.view(1).record.copy()
    view[field] = value

    with pytest.raises(EuchreError, match="disagree"):
        checked_views(view)


def test_attributes_cannot_change_the_size_of_things():
    env, game = BatchEnv(4), Game()
    game.record = game.record[:0]

    for tables in (env.tables[:2], np.zeros(4), env.views()):
        with pytest.raises(EuchreError):
            env.tables = tables
    with pytest.raises(AttributeError):
        env.num_tables = 1000
    with pytest.raises(EuchreError):
        game.legal_actions()


def test_the_batch_kernels_check_rows_and_lengths():
    tables, one = BatchEnv(2).tables, np.array([24])

    for rows in (np.array([2]), np.array([-1])):
        with pytest.raises(IndexError):
            mover_views(tables, rows)
        with pytest.raises(IndexError):
            try_actions(tables, rows, one)
    with pytest.raises(ValueError, match="each row"):
        try_actions(tables, np.arange(2), one)
    with pytest.raises(ValueError, match="each table"):
        start_games(tables, one)
