import json
from html.parser import HTMLParser

import jsonschema
import pytest

from egn_samples import HANDS, TRICKS, record
from euchre_agents.cli.main import main
from euchre_env.records import read_egn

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


@pytest.mark.parametrize(
    ("document", "arguments", "cause"),
    [
        ({"deals": []}, [], "game.egn: it is not an EGN record"),
        (record(), ["--annotate", "game.egn"], "replace the game itself"),
        (record(), ["--report", "absent/page.html"], "folder that exists"),
        (record("", []), ["--worlds", "0"], "worlds must be"),
        (record(), ["--report", "a", "--annotate", "a"], "same file"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(run, tmp_path, document, arguments, cause):
    status, output, message = run(document, *arguments)

    assert (status, output) == (2, "") and cause in message
    assert [json.loads(path.read_text()) for path in tmp_path.iterdir()] == [document]
