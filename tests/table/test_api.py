import json
import re
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from fastapi.testclient import TestClient

from euchre_agents.table.app import create_app
from euchre_agents.table.guard import MAX_REQUEST_BYTES
from euchre_agents.table.seating import Bench, Setup
from euchre_agents.table.session import Session
from euchre_agents.table.wording import spoken_card
from euchre_env import Game, Rules, action_name

ADDRESS = "http://127.0.0.1:8024"
HOUSE_RULES = Rules(
    going_alone=True, canadian_loner=True, may_discard_upcard=True, loner_lead="loner", hands=4
)


@pytest.fixture
def client(lobby):
    with TestClient(create_app(lobby), base_url=ADDRESS) as client:
        yield client


@pytest.fixture
def setup(client):
    return client.get("/api/options").json()["setup"]


def cards_in(response):
    """Every card that a response names, in letters or in words."""
    words = set(re.findall(r"\w+", response.text))
    return {
        card
        for card in range(24)
        if action_name(card) in words or spoken_card(card) in response.text
    }


@pytest.mark.parametrize(
    ("bot", "rules", "watching"),
    [
        ("rules", Rules(hands=4), False),
        ("random", HOUSE_RULES, False),
        ("random", HOUSE_RULES, True),
    ],
)
def test_no_answer_names_a_card_that_south_may_not_see(client, lobby, bot, rules, watching):
    seed = 7_654_321_987
    game = Game(rules, seed)
    session = Session(Setup(rules, (bot,) * 4, "rules", watching), lobby.bench, game)
    url = f"/api/games/{lobby.add(session)}"
    answer = client.get(url)

    while session.stage != "over":
        step, number = {"step": session.step}, session.hand_number
        finished = number == len(game.history)
        hand = game.history[-1] if finished else game
        seen = {*hand.dealt[2], hand.upcard, *(card for _, card in hand.plays)}
        answers = [answer, client.get(f"{url}/hands/{number + 1}")]
        if hand.trump is not None:
            answers += [client.post(f"{url}/move", json=step | {"action": "pass"})]
        if not session.south_to_move or len(hand.plays) < 4:
            answers += [client.get(f"{url}/hint", params=step)]
        if finished:
            dealt = {hand.upcard}.union(*hand.dealt)
            assert cards_in(client.get(f"{url}/hands/{number}")) == dealt
        else:
            answers += [client.get(f"{url}/hands/{number}")]
        for each in answers:
            assert cards_in(each) <= seen
            assert str(seed) not in each.text
        if session.stage == "move":
            move = action_name(lobby.bench[bot].act(session.view))
            answer = client.post(f"{url}/move", json=step | {"action": move})
        else:
            answer = client.post(f"{url}/advance", json=step)
        assert answer.status_code == 200


def test_the_record_holds_finished_hands_only(client, lobby, scripted, run_until):
    session = scripted("call h", "9d")
    url = f"/api/games/{lobby.add(session)}/record"
    assert client.get(url).status_code == 409

    run_until(run_until(session, "review"), "move")
    answer = client.get(url)

    (record,) = map(json.loads, answer.json())
    assert len(record["deals"]) == 1
    assert record["metadata"]["players"][2] == "South (you)"
    assert not re.search(r"\b(9h|9s|Ks)\b", answer.text)


def test_a_long_game_downloads_in_valid_parts(client, lobby, scripted, shared):
    session = scripted(rules=Rules(hands=101), watching=True)
    while session.stage != "over":
        session.advance()
    schema = json.loads((shared / "egn" / "egn-schema-v1.json").read_text("utf-8"))

    parts = [
        json.loads(text) for text in client.get(f"/api/games/{lobby.add(session)}/record").json()
    ]

    assert [len(part["deals"]) for part in parts] == [100, 1]
    jsonschema.validate(parts[1], schema)


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("move", {"step": 0, "action": "call s"}, 422),
        ("move", {"step": 0, "action": "Jh"}, 422),
        ("move", {"step": 0, "action": "\ud800"}, 422),
        ("move", {"step": 0, "action": 24}, 422),
        ("move", {"action": "pass"}, 422),
        ("move", {"step": 1, "action": "pass"}, 409),
        ("advance", {"step": 0}, 409),
        ("advance", [], 422),
    ],
)
def test_a_refused_move_changes_nothing(client, lobby, scripted, route, body, status):
    url = f"/api/games/{lobby.add(scripted())}"
    before = client.get(url).json()

    answer = client.post(
        f"{url}/{route}", content=json.dumps(body), headers={"content-type": "application/json"}
    )

    assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert client.get(url).json() == before


def test_a_move_sent_many_times_at_once_is_made_once(client, lobby, scripted):
    session = scripted(watching=True)
    url = f"/api/games/{lobby.add(session)}/advance"

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: client.post(url, json={"step": 0}), range(6)))

    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 5
    assert session.step == 1


@pytest.mark.parametrize(
    "change",
    [
        {"bots": ["my_bot.py:make", 0, 0, 0]},
        {"bots": [0, 0, 0]},
        {"coach": "rules"},
        {"coach": -1},
        {"coach": 6},
        {"rules": "house.yaml"},
        {"rules": {"canadian_loner": True}},
        {"rules": {"target_score": 10**9}},
        {"rules": {"\ud800": True}},
        {"seed": 1},
    ],
)
def test_a_request_cannot_name_a_file_a_module_or_bad_rules(client, setup, change):
    assert client.post("/api/games", json=setup).status_code == 200

    answer = client.post(
        "/api/games",
        content=json.dumps(setup | change),
        headers={"content-type": "application/json"},
    )

    assert (answer.status_code, list(answer.json())) == (422, ["error"])


@pytest.mark.parametrize("body", [b"{", b"\xff\xfe{", b"[" * 1000 + b"]" * 1000, b""])
def test_a_malformed_body_gets_an_error_message(client, body):
    answer = client.post("/api/games", content=body, headers={"content-type": "application/json"})

    assert answer.status_code in (400, 422)
    assert list(answer.json()) == ["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": ADDRESS}, 200),
        ({"host": "localhost:9000", "origin": "http://localhost:9000"}, 200),
        ({"host": "site.example"}, 403),
        ({"host": "localhost.site.example:8024"}, 403),
        ({"origin": "http://site.example"}, 403),
        ({"origin": "http://127.0.0.1:8025"}, 403),
        ({"origin": "null"}, 403),
        ({"content-type": "text/plain"}, 415),
    ],
)
def test_only_the_tables_own_page_is_served(client, setup, headers, status):
    assert client.post("/api/games", json=setup, headers=headers).status_code == status


def test_requests_are_bounded_in_size(client, setup):
    def post(content):
        headers = {"content-type": "application/json"}
        return client.post("/api/games", content=content, headers=headers).status_code

    body = json.dumps(setup).encode()

    assert post(body.ljust(MAX_REQUEST_BYTES)) == 200
    assert post(body.ljust(MAX_REQUEST_BYTES + 1)) == 413
    assert post(iter([body])) == 411


@pytest.mark.parametrize("path", ["/api/games/abc", "/app.py", "/docs", "/static/main.js"])
def test_what_is_not_there_is_not_found(client, path):
    answer = client.get(path)

    assert (answer.status_code, list(answer.json())) == (404, ["error"])


def test_the_page_may_load_nothing_from_elsewhere(client):
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


def test_a_bots_failure_shows_its_cards_in_the_log_only(client, lobby, scripted, cheat, caplog):
    lobby.bench = Bench([cheat])
    session = scripted("call h", bot=cheat)

    answer = client.post(f"/api/games/{lobby.add(session)}/advance", json={"step": 0})

    assert "East's bot" in answer.json()["error"]
    assert (cards_in(answer), session.step) == (set(), 0)
    assert "cannot play '9s'" in caplog.text
