import threading
import time
import tracemalloc
from collections import Counter

import numpy as np
import pytest

from euchre_agents import evaluate, load_bot
from euchre_agents.arena.match import play_match
from euchre_agents.arena.pacing import pairs_a_chunk
from euchre_agents.arena.playing import pair_seed
from euchre_agents.bots.base import Bot
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.rules_bot import RulesBot
from euchre_agents.bots.user import as_bot
from euchre_env import EuchreError, Game, Rules
from euchre_env.engine.batch import legal_masks
from euchre_env.engine.table import PLAY

HOUSE = Rules(going_alone=True, must_hold_trump=True, loner_euchre_points=4, hands=4)
SEATS = ("first", "second", "third", "dealer")


class Passer:
    def act(self, view):
        return "pass" if view.phase.startswith("round") else view.legal_actions()[0]


class Slow(Bot):
    """Spends processor time on each opening lead, as a searching bot does."""

    def __init__(self):
        self.threads, self.fast = set(), RulesBot()

    def act_batch(self, views):
        self.threads.add(threading.current_thread().name)
        until = (
            time.thread_time() + 0.01 * ((views["num_plays"] == 0) & (views["phase"] == PLAY)).sum()
        )
        while time.thread_time() < until:
            pass
        return self.fast.act_batch(views)


def played_plainly(a, b, games, rules, seed):
    """Each game of the match through `Game`, with the team that `a` was."""
    for number in range(games):
        game, team = Game(rules, pair_seed(seed, number // 2)), number % 2
        while not game.is_over:
            seat = game.to_act
            game.apply((a if seat % 2 == team else b)[seat // 2].act(game.view(seat)))
        yield game, team


@pytest.mark.parametrize("rules", [Rules(), Rules.preset("tournament"), HOUSE])
def test_every_figure_agrees_with_games_played_one_move_at_a_time(rules):
    a, b = (load_bot("club"), load_bot("random")), (load_bot("rules"), load_bot("rules"))
    count = Counter()
    for game, team in played_plainly(a, b, 40, rules, seed=3):
        count[{team: "wins", 1 - team: "losses", None: "draws"}[game.winner]] += 1
        count.update(a_points=game.score[team], b_points=game.score[1 - team])
        for hand in game.history:
            count.update(hands=1, thrown_in=hand.maker is None)
            for turn, bid in enumerate(hand.bids):
                if bid.seat % 2 == team:
                    count.update({("turns", turn): 1, ("calls", turn): bid.action != 24})
            if hand.maker is None:
                continue
            tricks, net = hand.tricks_won[team], hand.points[team] - hand.points[1 - team]
            if hand.maker % 2 == team:
                count.update(calls=1, made=tricks >= 3, marched=tricks == 5, net_calling=net)
                count.update(as_makers=hand.points[team], loners=hand.alone)
                count.update(loners_made=hand.alone and tricks >= 3, lone_marches=net == 4)
            else:
                count.update(defences=1, euchres=tricks >= 3, net_defending=net)
                count.update(as_defenders=hand.points[team])

    result = play_match(a, b, 40, rules, seed=3)

    for name in ("wins", "losses", "draws", "hands", "a_points", "b_points"):
        assert getattr(result, name) == count[name], name
    assert result.win_rate == (count["wins"] + count["draws"] / 2) / 40
    assert result.points_per_hand == (count["a_points"] - count["b_points"]) / count["hands"]
    assert result.points_share == count["a_points"] / (count["a_points"] + count["b_points"])
    rates = [count["calls", n] / count["turns", n] if count["turns", n] else None for n in range(8)]
    assert vars(result.a_play) == {
        "hands": count["hands"],
        "calls": count["calls"],
        "call_rate": count["calls"] / count["hands"],
        "thrown_in_rate": count["thrown_in"] / count["hands"],
        "round_1_call_rates": dict(zip(SEATS, rates[:4], strict=True)),
        "round_2_call_rates": dict(zip(SEATS, rates[4:], strict=True)),
        "make_rate": count["made"] / count["calls"],
        "march_rate": count["marched"] / count["calls"],
        "euchre_rate": (count["calls"] - count["made"]) / count["calls"],
        "defence_euchre_rate": count["euchres"] / count["defences"],
        "loners_tried": count["loners"],
        "loners_made": count["loners_made"],
        "loners_marched": count["lone_marches"],
        "loner_rate": count["loners"] / count["calls"],
        "points_as_makers": count["as_makers"],
        "points_as_defenders": count["as_defenders"],
        "net_points_a_call": count["net_calling"] / count["calls"],
        "net_points_a_defence": count["net_defending"] / count["defences"],
    }


@pytest.mark.parametrize("name", ["rules", "random", "champion", "club,rules"])
def test_a_bot_against_itself_is_exactly_even(name):
    match = evaluate(name, name, games=200, rules="tournament").matches[0]

    assert (match.win_rate, match.points_per_hand, match.points_share) == (0.5, 0, 0.5)
    assert match.a_play == match.b_play
    assert not match.established and "exactly even" in match.verdict


def test_swapping_the_sides_mirrors_the_result():
    one = evaluate("club,random", "rules", games=300, rules=HOUSE, seed=5).matches[0]
    other = evaluate("rules", "club,random", games=300, rules=HOUSE, seed=5).matches[0]

    assert (one.wins, one.draws, one.a_play) == (other.losses, other.draws, other.b_play)
    assert one.points_per_hand_ci == tuple(-end for end in other.points_per_hand_ci[::-1])
    assert one.win_rate_ci == pytest.approx([1 - end for end in other.win_rate_ci[::-1]])
    assert one.points_share_ci == pytest.approx([1 - end for end in other.points_share_ci[::-1]])
    assert one.verdict == other.verdict


def test_a_seed_gives_one_result_at_any_batch_size_and_thread_count():
    a, b = (load_bot("champion"), load_bot("random")), load_bot("club")
    results = [
        play_match(a, b, 120, "tournament", seed=1, threads=threads, batch_size=size)
        for threads, size in ((1, None), (1, 1), (2, 14), (5, 50))
    ]

    assert all(result == results[0] for result in results)
    assert play_match(a, b, 120, "tournament", seed=2) != results[0]


def test_draws_and_truncated_games_are_counted_as_half():
    short = play_match(load_bot("club"), load_bot("rules"), 400, Rules(hands=2))
    endless = play_match(Passer(), Passer(), 4)

    assert short.draws > 0 and short.wins + short.losses + short.draws == 400
    assert (endless.truncated, endless.hands, endless.win_rate) == (4, 200, 0.5)
    assert "4 of the 4 games were truncated" in endless.verdict
    assert endless.points_share_ci == (0, 1) and endless.a_play.make_rate is None


def test_memory_does_not_grow_with_the_number_of_games():
    bots, peaks = (load_bot("rules"), load_bot("random")), []
    for games in (2, 4096, 40_960):
        tracemalloc.start()
        play_match(*bots, games, Rules(hands=1), threads=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    assert peaks[2] < 1.2 * peaks[1]


def test_a_slow_bot_uses_every_thread_and_reports_each_pair():
    slow, seen = Slow(), []

    evaluate(
        slow,
        "rules",
        games=12,
        rules=HOUSE,
        threads=2,
        progress=lambda played, _: seen.append(played),
    )

    assert len(slow.threads - {threading.current_thread().name}) == 2
    assert seen == [0, 2, 4, 6, 8, 10, 12]


def test_one_slow_call_does_not_make_a_fast_bot_play_in_small_chunks():
    class Compiling(RulesBot):
        compiled = False

        def act_batch(self, views):
            if len(views) > 1 and not self.compiled:
                self.compiled = Slow().act_batch(views) is not None
            return np.argmax(legal_masks(views)[:, None] >> np.arange(33) & 1, axis=1)

    assert pairs_a_chunk(Slow(), Rules()) == 1 < pairs_a_chunk(as_bot(Compiling()), Rules())


def test_ctrl_c_keeps_the_finished_pairs_and_stops_the_threads():
    def interrupt(played, total):
        if played >= 12:
            raise KeyboardInterrupt

    bots = {"slow": Slow(), "club": "club", "partners": (Slow(), "rules")}
    with pytest.raises(KeyboardInterrupt) as stopped:
        evaluate(bots, games=100_000, rules=HOUSE, threads=2, progress=interrupt)

    partial = stopped.value.evaluation
    assert partial.interrupted and partial.matches == evaluate(bots, games=4, rules=HOUSE).matches
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("arena")]


def test_a_users_bot_is_never_called_from_two_threads_at_once():
    class Fragile(Passer):
        busy = False

        def act(self, view):
            assert not self.busy
            self.busy = True
            time.sleep(1e-5)
            self.busy = False
            return super().act(view)

    assert play_match(Fragile(), Slow(), 8, Rules(hands=3), threads=4).games == 8


def test_a_subclass_that_overrides_only_act_is_not_bypassed():
    class Timid(RulesBot):
        act = Passer.act

    assert play_match(Timid(), RulesBot(), 4).a_play.calls == 0


def test_a_revoke_is_caught_even_where_the_move_is_forced():
    class Revoker:
        def act(self, view):
            legal = view.legal_actions()
            others = set(view.hand) - set(legal)
            return min(others) if view.phase == "play" and len(legal) == 1 and others else legal[0]

    with pytest.raises(MoveError, match=r"Revoker played illegally.*must follow suit") as stopped:
        play_match(load_bot("rules"), Revoker(), 20)

    assert len(stopped.value.view.legal_actions()) == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda views: np.full(len(views), 99), "chose 99"),
        (lambda views: np.full(len(views), -1), "chose -1"),
        (lambda views: np.zeros(len(views)), "float64"),
        (lambda views: [], "one whole number a view"),
    ],
)
def test_a_batch_of_bad_answers_never_reaches_the_engine(answer, message):
    batched = type("Batched", (Bot,), {"act_batch": staticmethod(answer)})

    with pytest.raises(MoveError, match=message):
        play_match(batched(), load_bot("rules"), 10)


def test_a_batch_that_raises_is_traced_to_its_position():
    class Superstitious(RulesBot):
        def act_batch(self, views):
            if (views["upcard"] == 23).any():
                raise RuntimeError("the ace of spades")
            return super().act_batch(views)

    with pytest.raises(MoveError, match=r"Upcard: +As") as stopped:
        play_match(Superstitious(), load_bot("rules"), 100, threads=2)

    assert isinstance(stopped.value.__cause__, RuntimeError)


@pytest.mark.parametrize(
    "change",
    [{"games": 0}, {"games": 7}, {"games": 4.0}, {"threads": 0}, {"a": "rulez"}, {"a": ()}],
)
def test_bad_arguments_are_refused(change):
    with pytest.raises(EuchreError):
        play_match(**{"a": RulesBot(), "b": RulesBot(), "games": 4} | change)
