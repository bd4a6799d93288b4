import pytest

from euchre_agents.coach.wording import sorted_hand
from euchre_agents.table.hints import hint
from euchre_agents.table.lobby import MAX_GAMES
from euchre_agents.table.seating import Setup
from euchre_agents.table.session import OutOfTurnError
from euchre_agents.table.snapshot import review, snapshot
from euchre_agents.table.store import UnknownGameError
from euchre_agents.table.wording import Narrator, rules_summary
from euchre_env import Game, IllegalActionError, Rules
from euchre_env.notation import parse_cards


@pytest.mark.parametrize(
    ("trump", "order"),
    [
        (None, "Js 9s Ah Jh 9h Ac Ad Jd"),
        (2, "Jh Jd Ah 9h Ac Ad Js 9s"),
        (0, "Js Ac Ad Jd 9s Ah Jh 9h"),
    ],
)
def test_a_hand_is_sorted_with_the_left_bower_among_the_trumps(trump, order):
    assert sorted_hand(sorted(parse_cards(order)), trump) == parse_cards(order)


def test_a_finished_trick_stays_on_the_table_for_a_step(scripted, run_until):
    session = run_until(scripted("call h", "9d"), "trick")

    paused = snapshot(session)
    session.advance()

    assert len(paused["trick"]["plays"]) == 4
    assert snapshot(session)["trick"]["plays"] == []
    assert snapshot(session)["last_trick"] == paused["trick"]


def test_the_next_hand_is_unseen_until_the_review_ends(scripted, run_until):
    session = run_until(scripted("call h", "9d"), "review")
    assert (session.hand_number, session.view.hand, session.view.dealer) == (1, (), 1)

    session.advance()

    assert (session.hand_number, len(session.view.hand), session.view.dealer) == (2, 5, 2)


def test_an_illegal_move_is_explained_to_the_person_and_changes_nothing(scripted):
    session = scripted("pass", "call h", "Td", "9d", dealer=0)
    before = snapshot(session)

    with pytest.raises(IllegalActionError, match=r"You cannot play 'Jd'.*you must follow suit"):
        session.play("Jd")

    assert snapshot(session) == before


def test_a_move_out_of_turn_is_refused_without_naming_the_movers_cards(scripted):
    with pytest.raises(OutOfTurnError, match=r"^It is not your turn\.$"):
        scripted("call h").play("9d")


def test_the_table_never_moves_for_the_person(scripted):
    with pytest.raises(OutOfTurnError):
        scripted().advance()


def test_a_person_who_sits_out_is_never_asked_to_play(scripted):
    session = scripted("call h alone", "Qd", dealer=3)

    while session.stage != "review":
        session.advance()

    assert len(session.view.hand) == 5
    assert snapshot(session)["seats"][2]["sitting_out"]


def test_a_person_who_sits_out_is_told_so(scripted):
    shown = snapshot(scripted("call h alone", "Qd", dealer=3))

    assert shown["prompt"] == "North is alone, so you sit out. North to play."
    assert "You sit out." in shown["events"]


def test_the_rules_line_names_loner_options_only_where_there_are_loners():
    options = {"loner_lead": "loner", "loner_euchre_points": 4}

    assert rules_summary(Rules(**options)) == "Game to 10, no going alone"
    assert rules_summary(Rules(going_alone=True, **options)).count("loner") == 2


def test_a_dealer_who_sits_out_still_discards(scripted):
    session = scripted("pass", "call h alone", dealer=2)

    hand = snapshot(session)["hand"]

    assert [held["card"] for held in hand if not held["legal"]] == ["Th"]
    assert len(hand) == 6


def test_the_review_opens_the_dealt_cards_and_the_discard(scripted, run_until):
    session = run_until(scripted("call h", "9d"), "review")

    shown = review(session, 1)

    assert shown["dealt"][2] == ["Jh", "Jd", "Ah", "Kd", "As"]
    assert shown["discard"] == "9d"


def test_a_thrown_in_hand_is_reviewed_too(scripted):
    session = scripted(*["pass"] * 7, dealer=2)

    session.play("pass")

    assert session.stage == "review"
    assert review(session, 1)["result"] == "Everyone passed: the hand is thrown in."


@pytest.mark.parametrize(
    ("rules", "score", "result"),
    [
        (Rules(hands=1), (0, 1), "The game is drawn, 1 to 1."),
        (Rules(hands=1), (0, 5), "They win, 5 to 1."),
        (Rules(), (9, 3), "We win, 10 to 3."),
    ],
)
def test_the_end_of_a_game_is_told(scripted, run_until, rules, score, result):
    session = run_until(scripted("call h", "9d", rules=rules, score=score), "over")

    assert Narrator(session).prompt() == result


@pytest.mark.parametrize(
    ("moves", "dealer", "rules", "question"),
    [
        (0, 1, "basic", "Order the ten of hearts up to East?"),
        (1, 0, "basic", "Order the ten of hearts up to your partner?"),
        (
            1,
            0,
            Rules(going_alone=True, canadian_loner=True),
            "Order the ten of hearts up to your partner? Canadian loner: only if you go alone.",
        ),
        (3, 2, "basic", "Pick up the ten of hearts?"),
        (7, 2, "basic", "Name any suit but hearts, or pass."),
        (7, 2, "tournament", "You are stuck: the dealer must name trump."),
    ],
)
def test_each_bid_has_its_question(scripted, moves, dealer, rules, question):
    session = scripted(*["pass"] * moves, dealer=dealer, rules=rules)

    assert Narrator(session).prompt() == question


def test_a_hint_covers_every_legal_move_and_names_the_strategy(scripted):
    session = scripted()

    advice = hint(session, session.view_to_move())

    moves = {move["action"]: move for move in advice["moves"]}
    assert set(moves) == {"pass", "call h", "call h alone"}
    assert (advice["choice"], advice["strategy"]) == ("call h", "Call with two high trumps")
    assert moves["call h"]["probability"] == 1
    assert moves["call h"]["points"] > 1


def test_a_hints_endings_add_up_to_its_points(scripted):
    session = scripted()

    advice = hint(session, session.view_to_move())

    moves = {move["action"]: move for move in advice["moves"]}
    for action, march in (("call h", 2), ("call h alone", 4)):
        (ours,) = moves[action]["endings"]
        assert moves[action]["points"] == pytest.approx(
            ours["made"] + march * ours["march"] - 2 * ours["euchred"]
        )
    assert advice["clearly_worse"]
    assert "better to order up alone" in advice["doubt"]


def test_after_a_pass_either_team_may_call_or_neither(scripted):
    session = scripted(*["pass"] * 4)

    (move,) = (m for m in hint(session, session.view)["moves"] if m["action"] == "pass")

    sides = move["endings"]
    assert [(side["makers"], side["ours"]) for side in sides] == [("We", True), ("They", False)]
    called = sum(side["euchred"] + side["made"] + side["march"] for side in sides)
    assert called + move["thrown_in"] == pytest.approx(1)


def test_a_networks_hint_has_its_probabilities(lobby):
    setup = Setup(Rules(), ("rules",) * 4, "champion")
    session = lobby.deal(setup)
    while session.stage != "move":
        session.advance()

    advice = hint(session, session.view)

    assert advice["strategy"] is None
    assert sum(move["probability"] for move in advice["moves"]) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("hands", [None, 8])
def test_a_hint_says_that_a_draw_counts_half_where_there_can_be_one(scripted, hands):
    session = scripted(rules=Rules(hands=hands))

    assert ("half a win" in hint(session, session.view)["method"]) == bool(hands)


def test_games_take_successive_seeds(lobby):
    dealt = [lobby.deal(lobby.default).view for _ in range(2)]

    assert dealt == [Game("standard", seed).view(2) for seed in (1, 2)]


def test_a_full_lobby_drops_the_game_left_alone_for_longest(lobby):
    names = [lobby.add(lobby.deal(lobby.default)) for _ in range(MAX_GAMES)]
    with lobby.visit(names[0]) as kept:
        pass

    lobby.add(lobby.deal(lobby.default))

    with lobby.visit(names[0]) as session:
        assert session is kept
    with pytest.raises(UnknownGameError), lobby.visit(names[1]):
        pass
