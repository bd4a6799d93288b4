"""Users' bots: memory, options, and the checks on every call."""

import sys

import gymnasium
import numpy as np
import pytest

from euchre_agents import ObservationBot, evaluate, load_bot
from euchre_agents.bots.club import ClubBot
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.user import as_bot
from euchre_env import EuchreError, Game

ID = "euchre_env/Euchre-v0"
GAME = Game(seed=1)
VIEW = GAME.view(GAME.to_act)


class Scribe:
    """Keeps its seat's finished hands, and checks that it is asked only about its own game."""

    def __init__(self, seat):
        self.seat, self.hands = seat, []

    def act(self, view):
        assert (view.seat, view.hands_played) == (self.seat, len(self.hands))
        assert view.score == (self.hands[-1].score if self.hands else (0, 0))
        return view.legal_actions()[-1]

    def hand_over(self, view):
        assert view.seat == self.seat and view.to_act is None
        self.hands.append(view)


class Scribes:
    def __init__(self):
        self.made = {}

    def for_game(self, game, seat):
        assert (game, seat) not in self.made
        return self.made.setdefault((game, seat), Scribe(seat))


def test_each_seat_of_each_game_has_its_own_object_which_sees_every_hand():
    scribes = Scribes()

    matches = evaluate(scribes, "club", (scribes, "rules"), games=4, rules="standard").matches

    assert len(scribes.made) == 4 * (2 + 3 + 1)
    assert all(scribe.hands[-1].is_over for scribe in scribes.made.values())
    seen = sum(len(scribe.hands) for scribe in scribes.made.values())
    assert seen == 2 * matches[0].hands + 3 * matches[1].hands + matches[2].hands


def test_a_position_outside_a_game_gets_a_fresh_object():
    bot = as_bot(scribes := Scribes())

    assert bot.act(VIEW) == bot.act(VIEW) and len(scribes.made) == 2


def test_a_wrapper_that_passes_on_attributes_still_makes_the_moves():
    class Timid:
        inner = ClubBot()

        def __getattr__(self, name):
            return getattr(self.inner, name)

        def act(self, view):
            return view.legal_actions()[0]

    assert evaluate(Timid(), "rules", games=2).matches[0].a_play.calls == 0


def test_a_fault_in_hand_over_is_named():
    class Sore(ClubBot):
        def hand_over(self, view):
            raise KeyError("lost")

    with pytest.raises(EuchreError, match=r"(?s)Sore raised KeyError.*game \d, hand 1, hand_over"):
        evaluate(Sore(), "rules", games=2)


@pytest.mark.parametrize("tables", [None, 3])
def test_gymnasium_serves_memory_too(tables):
    scribes = Scribes()
    options = {"partner": scribes, "opponents": scribes, "rules": {"hands": 2}}
    env = gymnasium.make_vec(ID, tables, **options) if tables else gymnasium.make(ID, **options)

    for _ in range(2):
        _, info = env.reset()
        ended = False
        while not np.any(ended):
            *_, ended, _, info = env.step(info["action_mask"].argmax(axis=-1))
        finished = [scribe for scribe in scribes.made.values() if len(scribe.hands) == 2]
        assert len(finished) == 3 * np.sum(ended)
        scribes.made.clear()


def test_gymnasium_honours_an_overridden_act():
    class Timid(ClubBot):
        def act(self, view):
            raise RuntimeError("asked")

    with pytest.raises(MoveError, match="Timid raised RuntimeError: asked"):
        gymnasium.make(ID, opponents=Timid()).reset(options={"dealer": 0})


@pytest.mark.parametrize(
    ("policy", "message"),
    [(lambda *_: 0, "played illegally"), (lambda *_: open("/absent"), "FileNotFoundError")],  # noqa: SIM115
)
def test_a_policys_faults_are_named_too(policy, message):
    with pytest.raises(MoveError, match=f"The bot mine .*{message}"):
        as_bot(ObservationBot(policy), "mine").act(VIEW)


@pytest.fixture
def factory(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(
        "class Bot:\n"
        "    def __init__(self, depth: int = 1, bold=False, margin=0, tag='', maxTime=None):\n"
        "        self.options = depth, bold, margin, tag, maxTime\n"
        "    def act(self, view): ...\n"
    )
    return f"{tmp_path / 'mine.py'}:Bot"


def test_a_factory_gets_its_options_typed_as_it_declares_them(factory):
    bot = load_bot(f"{factory}: Depth=2e1, bold=yes,margin=0.5,tag=C:\\007,maxtime=3")

    assert repr(bot.player.options) == repr((20, True, 0.5, "C:\\007", 3))


@pytest.mark.parametrize(
    ("options", "message"),
    [("dept=2", "Did you mean 'depth'"), ("depth=2.5", "depth must be a whole number")],
)
def test_a_factorys_bad_option_is_refused(factory, options, message):
    with pytest.raises(EuchreError, match=message):
        load_bot(f"{factory}:{options}")


@pytest.mark.parametrize("name", ["random", "rules", "club", "search", "observing", "mine"])
def test_act_batch_takes_only_movers_views(name):
    own = {"observing": ObservationBot(lambda *_: 24), "mine": as_bot(Scribes())}
    bot, garbage = own.get(name) or load_bot(name), VIEW.record.copy()
    garbage["upcard"] = 99

    for views in (GAME.record, GAME.view(GAME.dealer).record, garbage, [VIEW], VIEW.record[0]):
        with pytest.raises(EuchreError):
            bot.act_batch(views)
    assert bot.act_batch(VIEW.record).tolist() == [bot.act(VIEW)]
