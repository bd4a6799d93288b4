"""The coach and the table play the rules that a policy learned, and say so if given others."""

import json

import pytest

from egn_samples import record
from euchre_agents.cli.main import main
from euchre_agents.network.policy import Policy
from euchre_agents.network.policy_file import load_policy
from euchre_agents.table.hints import hint
from euchre_agents.table.seating import Bench, Setup
from euchre_agents.table.session import Session
from euchre_agents.table.snapshot import snapshot
from euchre_env import Game, Rules
from weights_files import save

BASIC, TOURNAMENT = "basic.safetensors", "tournament.safetensors"
NOTE = f"{BASIC} was trained under 'basic', not "
ADVISE = ("advise", "Jh Jd Ah Ac Kc", "--upcard=Qh", "--seat=dealer", "--worlds=8", "--bot")


@pytest.fixture(autouse=True)
def policies(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "300")
    weights = load_policy(root / "tests/fixtures/run-v1").weights
    for rules in ("basic", "tournament"):
        save(Policy(weights, {"rules": rules}), f"{rules}.safetensors")


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: "quit")

    def run(*arguments):
        with pytest.raises(SystemExit):
            main(arguments)
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(("bot", "rules"), [(BASIC, "basic"), ("champion", "standard")])
def test_advice_is_under_the_bot_s_own_rules(run, bot, rules):
    advice = json.loads(run(*ADVISE, bot, "--json"))

    assert (advice["rules"], advice["notes"]) == (rules, [])
    assert any("alone" in move["move"] for move in advice["moves"]) == (rules == "standard")


def test_advice_under_other_rules_says_so(run):
    arguments = *ADVISE, BASIC, "--rules=standard"

    assert NOTE in run(*arguments) and NOTE in json.loads(run(*arguments, "--json"))["notes"][0]


def test_a_review_under_other_rules_says_so_in_every_output(run, tmp_path):
    (tmp_path / "game.egn").write_text(json.dumps(record("Pass", [], hands=("", "Jh Jd Ah Kh Qh"))))
    arguments = "review", "game.egn", "--worlds=8", "--bot", BASIC

    printed, answer = run(*arguments, "--report=page.html"), json.loads(run(*arguments, "--json"))

    assert NOTE in printed and NOTE in answer["notes"][0]
    assert f"{BASIC} was trained under" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([BASIC], "Game to 10, no going alone.\n"),
        (["club", "--coach", TOURNAMENT], "Game to 10, going alone, stick the dealer.\n"),
        (["club", BASIC], "Game to 10, going alone.\n"),  # only on offer, and not seated
        ([BASIC, "--rules=standard"], NOTE),
        ([BASIC, "--opponents", TOURNAMENT], "no rules in common"),
    ],
)
def test_the_table_plays_the_rules_of_its_bots(run, arguments, words):
    assert words in run("play", "--terminal", *arguments)


@pytest.mark.parametrize(("rules", "notes"), [("basic", 0), ("standard", 1)])
def test_the_page_and_its_hints_are_told_of_other_rules(rules, notes):
    setup = Setup(Rules.preset(rules), (BASIC,) * 4, BASIC)
    session = Session(setup, Bench([BASIC]), Game(rules, seed=1))
    while session.stage != "move":
        session.advance()

    assert len(snapshot(session)["notes"]) == len(hint(session, session.view)["notes"]) == notes
