import pytest

from euchre_agents.table.lobby import Lobby
from euchre_agents.table.seating import Bench, Setup
from euchre_agents.table.session import Session
from euchre_env import Game, Rules

# North, East, South (the person) and West. The 9h, 9s and Ks are buried.
HANDS = ["Ac Kc Qc Ts Td", "9c Tc Jc Qs 9d", "Jh Jd Ah As Kd", "Kh Qh Js Ad Qd"]


@pytest.fixture(autouse=True)
def games_dir(tmp_path, monkeypatch):
    """Keeps every command that these tests run away from the user's own games."""
    monkeypatch.setenv("EUCHRE_GAMES_DIR", str(tmp_path / "games"))
    return tmp_path / "games"


@pytest.fixture
def lobby():
    return Lobby(Bench(["rules"]), Setup(Rules.preset("standard"), ("rules",) * 4, "rules"), seed=1)


@pytest.fixture
def scripted(lobby):
    """Makes sessions with `HANDS` and the ten of hearts up, after the given first moves."""

    def make(*moves, dealer=1, rules="standard", score=(0, 0), bot="rules", watching=False):
        game = Game.from_deal(HANDS, "Th", dealer, score, rules)
        for move in moves:
            game.apply(move)
        return Session(Setup(game.rules, (bot,) * 4, "rules", watching), lobby.bench, game)

    return make


@pytest.fixture
def run_until():
    """Steps a session, with the person's first legal move, until it reaches a stage."""

    def run(session, stage):
        while session.stage != stage:
            if session.stage == "move":
                session.play(session.view.legal_actions()[0])
            else:
                session.advance()
        return session

    return run


@pytest.fixture
def cheat(tmp_path):
    """The name of a bot that always tries to play the buried nine of spades."""
    path = tmp_path / "cheat.py"
    path.write_text("class Cheat:\n    def act(self, view):\n        return '9s'\n")
    return f"{path}:Cheat"
