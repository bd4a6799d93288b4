import errno
import itertools
import json

import jsonschema
import pytest

from egn_samples import random_game
from euchre_env import Game, Rules
from euchre_env.records import RecordError, egn_text, from_egn, read_egn, to_egn, write_egn

SWITCHES = (
    "going_alone",
    "stick_the_dealer",
    "canadian_loner",
    "must_hold_trump",
    "may_discard_upcard",
)
EVERY_MIX = [
    Rules(
        **dict(zip(SWITCHES, on, strict=True)),
        loner_lead=lead,
        loner_euchre_points=points,
        **length,
    )
    for on in itertools.product((False, True), repeat=5)
    if on[0] or not on[2]
    for lead in ("dealer", "loner")
    for points, length in ((2, {"target_score": 5}), (4, {"hands": 3}))
]


def test_games_come_back_the_same_under_every_mix_of_house_rules():
    statuses = set()
    for seed, rules in enumerate(EVERY_MIX):
        game = random_game(rules, seed)

        record = from_egn(egn_text(to_egn(game)))

        assert (record.rules, record.score) == (rules, game.score)
        assert [deal.position.actions for deal in record.deals] == [h.actions for h in game.history]
        assert to_egn([deal.position for deal in record.deals]) == to_egn(game)
        statuses |= {deal.status for deal in record.deals}
    assert statuses == {"ok", "thrown_in"}


def test_records_are_valid_against_the_schema(shared):
    schema = json.loads((shared / "egn" / "egn-schema-v1.json").read_text("utf-8"))
    validator = jsonschema.Draft7Validator(schema)
    for seed, rules in enumerate(EVERY_MIX):
        game = random_game(rules, seed, moves=seed)
        validator.validate(json.loads(egn_text(to_egn(game, ["x" * 99] * 4, in_progress=True))))


def test_the_hand_in_progress_is_left_out_unless_asked_for():
    game = Game("standard", 1)
    game.apply("pass")

    assert to_egn(game)["deals"] == []
    assert from_egn(to_egn(game, in_progress=True)).deals[0].status == "unfinished"


def test_a_long_game_goes_on_in_a_second_file(tmp_path):
    game = random_game(Rules(hands=103), 1)

    paths = write_egn(tmp_path / "long.egn", game)

    assert [path.name for path in paths] == ["long.egn", "long.part2.egn"]
    rest = read_egn(paths[1])
    assert (len(rest.deals), rest.score) == (3, game.score)
    with pytest.raises(RecordError, match="at most 100 deals"):
        to_egn(game)


def test_any_name_can_be_written(tmp_path):
    names = ['<b>"Zoë"</b>', "a\nb", "half \ud83d", "🂡"]

    (path,) = write_egn(tmp_path / "names.egn", random_game(Rules(hands=1), 1), names)

    assert json.loads(path.read_text("utf-8"))["metadata"]["players"] == names


@pytest.mark.parametrize(
    ("game", "players", "cause"),
    [([], None, "made from a Game"), (7, None, "made from a Game"), (None, "four", "four names")],
)
def test_bad_arguments_are_refused(game, players, cause):
    with pytest.raises(RecordError, match=cause):
        to_egn(Game() if game is None else game, players)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(RecordError, match=r"Cannot write .*nowhere"):
        write_egn(tmp_path / "nowhere" / "game.egn", Game())


def test_a_write_that_fails_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "game.egn").write_text("earlier")
    monkeypatch.setattr("os.replace", full_disk)

    with pytest.raises(RecordError, match="No space left"):
        write_egn(tmp_path / "game.egn", random_game("basic", 1))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
