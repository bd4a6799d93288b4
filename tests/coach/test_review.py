import json
import re
from html.parser import HTMLParser

import jsonschema
import pytest

from egn_samples import HANDS, TRICKS, match, record
from euchre_agents.cli.main import main
from euchre_env.records import read_egn, read_emn

MARKUP = "<script>x</script>[red]:smile:\x1b[2J"


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(document, *arguments):
        (tmp_path / "game.egn").write_text(json.dumps(document))
        with pytest.raises(SystemExit) as stop:
            main(["review", "game.egn", "--bot", "club", "--worlds", "100", *arguments])
        return stop.value.code, *capsys.readouterr()

    return run


def passed_loner(hands=("", "Jh Jd Ah Kh Qh"), **options):
    return record("Pass Order", [], hands=hands, **options)


def test_passing_a_certain_loner_is_a_blunder(run):
    status, output, _ = run(passed_loner(), "--json")

    review = json.loads(output)
    (mistake,) = review["mistakes"]
    assert status == 0 and review["judged"] == [0, 1, 0, 0] and review["unjudged"] == 1
    assert (mistake["seat"], mistake["played"], mistake["better"]) == (1, "pass", "call h alone")
    assert mistake["grade"] == "??" and mistake["cost_ci"][0] > 0.05


def test_a_decision_is_judged_the_same_whatever_the_other_hands_were(run):
    others = ["9c Tc Jc Qc Kc", "Jh Jd Ah Kh Qh", "Th As Ks Qs Js", "9d Td Qd Kd Ad"]

    reviews = [
        json.loads(run(game, "--json")[1]) for game in (passed_loner(), passed_loner(others))
    ]

    hidden, shown = ([m for m in review["mistakes"] if m["seat"] == 1] for review in reviews)
    assert hidden == shown != []


def test_an_illegal_deal_is_a_finding_and_the_next_is_still_reviewed(run):
    game = record(tricks=["As Td Ts Ks", "9d 9s Kd Ad"])
    game["deals"] += record()["deals"]

    status, text, _ = run(game)
    deals = json.loads(run(game, "--json")[1])["deals"]

    assert status == 0 and "Deal 1, trick 1, illegal: Zoë (seat 2)" in text
    assert [(deal["status"], deal["points"]) for deal in deals] == [
        ("illegal", None),
        ("ok", [1, 0]),
    ]
    assert (deals[0]["trick"], deals[0]["seat"]) == (1, 2)


def test_names_and_comments_stay_text(run, tmp_path):
    game = passed_loner(callAnnotations={"0": [MARKUP]})
    game["metadata"] |= {"players": [MARKUP] * 4, "title": MARKUP, "description": MARKUP}
    game["deals"] += record(tricks=["9h"])["deals"]

    _, text, _ = run(game, "--report", "page.html")

    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    page = (tmp_path / "page.html").read_text("utf-8")
    parser.feed(page)
    assert "script" not in dict(tags) and "<q>&lt;script&gt;" in page
    assert all("src" not in given and given.get("href", "#")[0] == "#" for _, given in tags)
    assert "\x1b" not in text and "[red]:smile:" in text


def test_annotations_sit_on_their_moves_and_a_second_review_replaces_them(run, tmp_path, shared):
    wasteful = [TRICKS[0], "9d Td Kd Ad", "9h Kh Jh Th", "Ah Qs Jc Tc", "Jd Kc Qc Ac"]
    game = passed_loner(callAnnotations={"0": ["Mine."]})
    game["deals"] += (
        record(tricks=wasteful, hands=HANDS)["deals"] + record(tricks=["As 9h"])["deals"]
    )

    run(game, "--annotate", "once.egn")
    once = json.loads((tmp_path / "once.egn").read_text("utf-8"))
    run(once, "--annotate", "twice.egn")

    mine, ours = once["deals"][0]["phases"][0]["callAnnotations"]["0"]
    assert mine == "Mine." and ours.startswith("[??] euchre review: Better to order up alone")
    assert "Illegal" in once["deals"][2]["phases"][1]["playAnnotations"]["1"][0]
    assert read_egn(tmp_path / "twice.egn").document == once
    jsonschema.validate(once, json.loads((shared / "egn" / "egn-schema-v1.json").read_text()))


def test_a_card_s_annotation_counts_the_cards_before_it(run, tmp_path):
    hands = ["", "", "", "Jh 9c Tc 9d Td"]  # third to play, with no spade, under a partner's ace
    run(record("Pass Pass Order", ["As 9s Jh"], hands), "--annotate", "notes.egn")

    notes = read_egn(tmp_path / "notes.egn").document["deals"][0]["phases"][1]["playAnnotations"]
    assert list(notes) == ["2"] and "than to play Jh" in notes["2"][0]


def test_a_flagged_move_comes_with_its_position_and_how_the_hand_ends(run):
    hands = ["", "", "", "Jh 9c Tc 9d Td"]
    game = record("Pass Pass Order", ["As 9s Jh"], hands)

    text = " ".join(run(game)[1].split())
    (mistake,) = (m for m in json.loads(run(game, "--json")[1])["mistakes"] if m["played"] == "Jh")

    assert "Deal 1, trick 1: Di, third seat" in text and "Hand: Jh Tc 9c Td 9d." in text
    assert "Trump: hearts, called by Di." in text and "On the table: As (Bo), 9s (Zoë)." in text
    assert re.search(r"Played: play Jh we \d+% \d+% \S+ Better: play", text)
    played, better = (mistake[key]["we_call"] for key in ("played_outlook", "better_outlook"))
    assert played["euchred"] > better["euchred"] and mistake["on_table"] == ["As", "9s"]


def test_every_score_says_whose_it_is(run, tmp_path):
    game = passed_loner()
    game["metadata"] |= {"initialScore": [6, 2], "players": ["Al", "Bo", "Cy", "Di"]}

    text = " ".join(run(game, "--report", "page.html")[1].split())

    page = (tmp_path / "page.html").read_text("utf-8")
    assert "give Al and Cy first" in text and "Score before: Al and Cy 6, Bo and Di 2." in page
    assert all("Score: Bo and Di 2, Al and Cy 6." in output for output in (text, page))


def test_a_review_says_when_its_bot_would_make_the_same_mistake(run):
    ordered = record("Order", [], hands=("", "Jh Jd Ah Kh Qh"))

    assert "rules would order up too, which is not" in run(ordered, "--bot", "rules")[1]
    assert "is not the best" not in run(ordered)[1]


def test_points_that_the_game_did_not_need_are_not_counted_as_lost(run, tmp_path):
    game = record("Order", [], hands=("", "Jh Kh Ah As Ks"), isAlone=True)
    game["metadata"]["initialScore"] = [9, 9]

    review = json.loads(run(game, "--json", "--report", "page.html", "--worlds", "400")[1])

    assert review["mistakes"][0]["points_cost"] < 0 and review["people"][1]["points_lost"] == 0
    assert "though it gives up " in (tmp_path / "page.html").read_text("utf-8")


def test_the_page_holds_every_flagged_move_and_says_how_many_are_folded_away(run, tmp_path):
    game = passed_loner()
    game["deals"] *= 3

    text = run(game, "--top", "1", "--report", "page.html")[1]

    page = (tmp_path / "page.html").read_text("utf-8")
    assert "1 of 3 flagged" in text and "1 of 3 flagged" in page and "Show the other 2" in page
    assert page.count('<section class="flagged">') == 3


def test_a_match_gives_each_person_s_figures_wherever_they_sat(run, tmp_path):
    won = record()
    won["metadata"]["initialScore"] = [9, 0]
    evening = match(("abcd", passed_loner()), ("cbae", passed_loner()), ("edab", won))

    status, text, _ = run(evening, "--report", "page.html", "--annotate", "notes.emn")
    review = json.loads(run(evening, "--json")[1])

    people = {person["name"]: person for person in review["people"]}
    flagged = [m["player"] for game in review["games"] for m in game["mistakes"]]
    assert status == 0 and "Game 2, deal 1, round 1: Bo" in text
    assert [(p["games"], p["won"], p["calls"]) for p in people.values()] == [
        (3, 1, 1),
        (3, 0, 0),
        (2, 0, 0),
        (2, 0, 0),
        (2, 1, 0),
    ]
    assert all(person["flagged"] == flagged.count(name) for name, person in people.items())
    page = (tmp_path / "page.html").read_text("utf-8")
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))
    bidding = read_emn(tmp_path / "notes.emn").games[1].document["deals"][0]["phases"][0]
    assert bidding["callAnnotations"]["0"][0].startswith("[??] euchre review")


def test_a_match_of_no_games_has_nothing_to_judge(run):
    status, text, _ = run(match(), "--report", "page.html")

    assert status == 0 and "No decision was judged" in text


@pytest.mark.parametrize(
    ("document", "arguments", "cause"),
    [
        ({"deals": []}, [], "game.egn: it is not an EGN record"),
        (record(), ["--annotate", "game.egn"], "which this command reads"),
        (match(), ["--annotate", "game.egn"], "which this command reads"),
        (record(), ["--report", "absent/page.html"], "folder that exists"),
        (record("", []), ["--worlds", "0"], "worlds must be"),
        (record(), ["--report", "a", "--annotate", "a"], "same file"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(run, tmp_path, document, arguments, cause):
    status, output, message = run(document, *arguments)

    assert (status, output) == (2, "") and cause in message
    assert [json.loads(path.read_text()) for path in tmp_path.iterdir()] == [document]
