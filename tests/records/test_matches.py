import json

import jsonschema
import pytest
from referencing import Registry, Resource

from egn_samples import match, record
from euchre_env.records import RecordError, egn_text, from_emn, read_egn, read_record


def evening():
    nameless = record()
    del nameless["metadata"]["players"]
    return match(("abcd", record()), ("eacb", nameless))


def test_the_match_s_people_take_the_seats_of_each_game():
    read = from_emn(evening())

    assert [game.players for game in read.games] == [
        ("Ann", "Bo", "Cy", "Di"),
        ("Ed", "Ann", "Cy", "Bo"),
    ]
    assert read.seating == ((0, 1, 2, 3), (4, 0, 2, 1))
    assert [game.score for game in read.games] == [(1, 0), (1, 0)]


def test_a_file_is_known_by_what_it_holds(tmp_path):
    (tmp_path / "a.egn").write_text(json.dumps(evening()), "utf-16")
    (tmp_path / "b.emn").write_text(json.dumps(record()))

    assert len(read_record(tmp_path / "a.egn").games) == 2
    assert read_record(tmp_path / "b.emn").score == (1, 0)
    with pytest.raises(RecordError, match="read_emn"):
        read_egn(tmp_path / "a.egn")


def test_ids_may_differ_in_case_and_spaces_and_namesakes_are_told_apart():
    typed = evening()
    typed["games"][0]["players"] = ["A", " b ", "c", "d"]
    typed["metadata"]["players"][2]["name"] = " Ann"
    typed["metadata"]["players"][3]["name"] = ""

    assert from_emn(typed).games[0].players == ("Ann (a)", "Bo", "Ann (c)", "d")


def test_what_is_read_is_written_back_to_the_schema(shared):
    given = evening()
    given["metadata"] |= {
        "matchFormat": {"type": "best_of_n", "target": 3},
        "result": {"status": "COMPLETED", "winner": ["a"], "scores": {"a": 2, "b": 0.5}},
    }
    emn, egn = (
        json.loads((shared / "egn" / f"{kind}-schema-v1.json").read_text("utf-8"))
        for kind in ("emn", "egn")
    )

    written = json.loads(egn_text(from_emn(given).document))

    registry = Registry(retrieve=lambda _: Resource.from_contents(egn))
    jsonschema.Draft7Validator(emn, registry=registry).validate(written)
    assert written["metadata"]["result"] == given["metadata"]["result"]
    assert from_emn(written).document == written


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m.update(version="2.0"), "Version 1.0 is"),
        (lambda m: m.pop("games"), "games is missing"),
        (lambda m: m.update(games=m["games"] * 300), "at most 500"),
        (lambda m: m["metadata"]["players"][1].update(id="a"), "'a' is there twice"),
        (lambda m: m["metadata"]["players"][1].pop("id"), r"players\[1\].id is missing"),
        (lambda m: m["games"][1].update(players=list("abcx")), r"games\[1\].players: nobody.*'x'"),
        (lambda m: m["games"][1].update(players=list("abca")), "two seats"),
        (lambda m: m["games"][1].update(players=list("abc")), "at least 4"),
        (lambda m: m["games"][1]["gameData"].pop("deals"), r"games\[1\].gameData: deals is"),
        (lambda m: m["games"][0].update(gameData=evening()), r"games\[0\].gameData: it is a match"),
    ],
)
def test_a_faulty_match_is_refused_with_the_place(change, cause):
    faulty = evening()
    change(faulty)

    with pytest.raises(RecordError, match=cause):
        from_emn(faulty)
