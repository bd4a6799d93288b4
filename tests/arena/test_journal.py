import errno
from contextlib import closing
from pathlib import Path

import pytest

from euchre_agents import evaluate
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.journal import Journal, JournalError
from euchre_agents.arena.round_robin import Unsaved
from euchre_env import Rules

JOURNAL = Path("match.jsonl")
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


def test_only_the_missing_pairs_are_played_and_a_shorter_match_loses_none():
    class Counting:
        def __init__(self):
            self.games = set()

        def for_game(self, game, seat):
            self.games.add(game)
            return self

        def act(self, view):
            return view.legal_actions()[0]

    journalled(Counting(), "rules", games=4)
    longer, shorter = (
        journalled(bot := Counting(), "rules", games=8),
        journalled(bot, "rules", games=2),
    )

    assert bot.games == {4, 5, 6, 7} and len(JOURNAL.read_text().splitlines()) == 5
    assert [longer, shorter] == [evaluate(bot, "rules", games=games) for games in (8, 2)]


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
    held = Journal(JOURNAL, Field(0), Rules())

    with closing(held), pytest.raises(JournalError, match="Another match is writing"):
        journalled()


def test_records_go_on_with_the_journal():
    for games in (10, 12):
        journalled("club", "rules", games=games, record="games")

    assert len(list(Path("games").iterdir())) == 12


def test_a_full_disk_costs_the_journal_but_not_the_result(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    journalled(games=2)
    monkeypatch.setattr(Journal, "_append", full)

    with pytest.raises(Unsaved, match="No space left") as failure:
        journalled()

    assert failure.value.evaluation == evaluate(*BOTS, games=20)
