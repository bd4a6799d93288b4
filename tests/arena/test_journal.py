import errno
import io
import json
from contextlib import closing
from pathlib import Path

import pytest

from euchre_agents import evaluate, load_bot
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.journal import Journal, JournalError
from euchre_env import EuchreError, Rules

JOURNAL = Path("match.jsonl")
SHORT = Rules(hands=2)
BOTS = ("club", "rules", "random,club")


def journalled(*bots, **options):
    return evaluate(*bots or BOTS, **{"games": 20, "journal": JOURNAL, "threads": 1} | options)


def test_after_a_kill_at_any_byte_the_result_is_an_unbroken_matchs():
    unbroken, whole = journalled(keep_games=True), JOURNAL.read_bytes()
    ends = [index for index, byte in enumerate(whole) if byte == ord("\n")]

    assert unbroken == evaluate(*BOTS, games=20) and len(ends) == 1 + 3 * 10
    for cut in (0, 9, ends[0], ends[0] + 1, ends[4] - 1, ends[4], ends[14] + 30, len(whole)):
        JOURNAL.write_bytes(whole[:cut])
        resumed = journalled(keep_games=True)
        assert resumed == unbroken and list(resumed.game_rows()) == list(unbroken.game_rows())
        assert sorted(JOURNAL.read_bytes().splitlines()) == sorted(whole.splitlines())


def test_only_the_missing_pairs_are_played_and_a_shorter_match_loses_none(monkeypatch):
    class Counting:
        def __init__(self):
            self.games = set()

        def for_game(self, game, seat):
            self.games.add(game)
            return self

        def act(self, view):
            return view.legal_actions()[0]

    journalled(Counting(), "rules", games=12, rules=SHORT)
    monkeypatch.setattr("euchre_agents.arena.journal._SECONDS_TO_REPLAY", 0)
    bot = Counting()
    longer, shorter = (journalled(bot, "rules", games=n, rules=SHORT) for n in (16, 2))

    assert bot.games == {*range(8), *range(12, 16)}  # four pairs are played again, as a check
    assert len(JOURNAL.read_text().splitlines()) == 9
    assert [longer, shorter] == [evaluate(bot, "rules", games=n, rules=SHORT) for n in (16, 2)]
    assert [path.name for path in Path().iterdir()] == [JOURNAL.name]


def test_the_journal_of_the_last_release_opens_and_goes_on(root):
    JOURNAL.write_bytes((root / "tests/fixtures/journal-v1.jsonl").read_bytes())
    released = json.loads((root / "tests/fixtures/journal-v1-result.json").read_text())

    found = json.loads(json.dumps(journalled("club", "rules").to_dict()))

    for key in released.keys() - {"versions"}:
        assert found[key] == released[key], key
    assert journalled("club", "rules", games=30) == evaluate("club", "rules", games=30)
    assert len(JOURNAL.read_text().splitlines()) == 16


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_journal_that_an_editor_has_saved_goes_on(encoding):
    journalled(games=10)
    JOURNAL.write_text(JOURNAL.read_text() + "\n", encoding, newline="\r\n")

    assert journalled() == journalled() == evaluate(*BOTS, games=20)


@pytest.mark.parametrize(
    ("bots", "options", "message"),
    [
        (BOTS[:2], {}, "other bots"),
        (BOTS[::-1], {}, "other bots"),
        (BOTS[:2], {"against": BOTS[2]}, "other matches"),
        (BOTS, {"rules": "standard"}, "other rules"),
        (BOTS, {"seed": 1}, "another seed"),
    ],
)
def test_another_matchs_journal_is_refused_and_kept(bots, options, message):
    journalled()
    before = JOURNAL.read_bytes()

    with pytest.raises(JournalError, match=message):
        journalled(*bots, **options)

    assert JOURNAL.read_bytes() == before


def test_a_bot_whose_helper_has_changed_is_another_bot(bot_file):
    mine = bot_file("import helper\nreturn view.legal_actions()[helper.WHICH]")
    Path("helper.py").write_text("WHICH = 0")
    journalled(mine, "rules", games=2)
    Path("helper.py").write_text("WHICH = -1")

    with pytest.raises(JournalError, match="other versions of these bots"):
        journalled(mine, "rules", games=4)
    Path("helper.py").write_text("WHICH = 0  # plays as it did")
    assert journalled(mine, "rules", games=4) == evaluate(mine, "rules", games=4)


def test_an_object_that_plays_otherwise_is_another_bot():
    journalled(load_bot("random", seed=1), "rules")
    before = JOURNAL.read_bytes()

    with pytest.raises(JournalError, match="play pair 1 of match 1 differently"):
        journalled(load_bot("random", seed=2), "rules", games=40)

    assert JOURNAL.read_bytes() == before


def test_a_bot_that_never_repeats_itself_goes_on_unless_its_file_has_changed(bot_file):
    body = "import secrets\nreturn secrets.choice(view.legal_actions())"
    journalled(bot_file(body), "rules", games=2)

    assert "could not be checked" in journalled(bot_file(body), "rules", games=4).notes[0]
    with pytest.raises(JournalError, match="other versions of these bots"):
        journalled(bot_file(f"{body}  # edited"), "rules", games=4)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "my notes", "not a journal"),
        (lambda text: "[" * 100_000, "not a journal"),
        (lambda text: text.replace('version":1', 'version":2'), "later release"),
        (lambda text: text.replace('"points":[[', '"points":[[1', 1), "damaged at line 2"),
        (lambda text: text + text.splitlines(True)[-1], "damaged at line 32"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_and_kept(damage, message):
    journalled()
    JOURNAL.write_text(damaged := damage(JOURNAL.read_text()))

    with pytest.raises(JournalError, match=message):
        journalled()

    assert JOURNAL.read_text() == damaged


def test_two_matches_cannot_share_a_journal():
    held = Journal(JOURNAL, Field(0))

    with closing(held), pytest.raises(JournalError, match="Another match is writing"):
        journalled()


def test_records_go_on_with_the_journal():
    for games in (10, 12):
        journalled("club", "rules", games=games, record="games")

    assert len(list(Path("games").iterdir())) == 12
    JOURNAL.write_text("".join(JOURNAL.read_text().splitlines(True)[:-2]))  # as after a kill
    journalled("club", "rules", games=14, record="games")
    assert len(list(Path("games").iterdir())) == 14


@pytest.mark.parametrize(("bots", "seed"), [(("random", "rules"), 0), (("club", "rules"), 1)])
def test_going_on_never_overwrites_another_matchs_records(bots, seed):
    evaluate("club", "rules", games=6, record="games")
    before = {path: path.read_bytes() for path in Path("games").iterdir()}
    journalled(*bots, games=2, seed=seed)

    with pytest.raises(EuchreError, match="already holds a match's records"):
        journalled(*bots, games=8, seed=seed, record="games")

    assert {path: path.read_bytes() for path in Path("games").iterdir()} == before


def test_a_full_disk_costs_the_journal_but_not_the_result(monkeypatch):
    class Full(io.BytesIO):
        def flush(self):
            raise OSError(errno.ENOSPC, "No space left on device")

    journalled(games=2)
    opened = Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda path, mode, **more: Full() if mode == "ab" else opened(path, mode, **more),
    )

    with pytest.raises(EuchreError, match="No space left") as failure:
        journalled()

    assert failure.value.evaluation == evaluate(*BOTS, games=20)
