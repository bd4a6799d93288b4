"""Writing the games of a match as EGN files."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from euchre_agents.arena.entrants import Field
from euchre_agents.arena.pairs import Played
from euchre_agents.support.outputs import Outputs, printable, writing
from euchre_env.records import RecordError, read_egn, write_egn

_NAME = re.compile(r"match-(\d+)-game-(\d+)(?:\.part(\d+))?\.egn")
_MOST_CHECKED = 20


class Recorder:
    """Writes `match-1-game-01.egn` and so on. Games 1 and 2 are a pair, as are 3 and 4.

    It never replaces a record. A folder that has some is taken only if they are of the games that
    `recognise` is shown, which are a journal's.
    """

    def __init__(self, folder: str | os.PathLike[str], entered: Field, games: int) -> None:
        entered.rules.require_full_game("--record", "A dataset can hold small games.")
        self.folder, self._entered = Path(os.path.expanduser(folder)), entered
        self._digits = len(str(len(entered.pairings))), len(str(games))
        Outputs().folder("--record", folder)
        names = filter(None, (_NAME.fullmatch(path.name) for path in self.folder.glob("*.egn")))
        # By match and game. A long game has several parts, and the last has its final score.
        in_order = sorted(names, key=lambda name: int(name[3] or 1))
        self._earlier = {(int(n[1]) - 1, int(n[2]) - 1): self.folder / n[0] for n in in_order}
        self._recognised = 0

    def recognise(self, played: Played) -> None:
        for game, points in enumerate(played.pairs["points"].reshape(-1, 2), played.first_game):
            if self._recognised < _MOST_CHECKED and (played.match, game) in self._earlier:
                self._check(played.match, game, points[:: -1 if game % 2 else 1].tolist())
                self._recognised += 1

    def begin(self) -> None:
        if self._earlier and not self._recognised:
            raise self._taken()
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)

    def add(self, played: Played) -> None:
        for game, hands in enumerate(played.records, played.first_game):
            if (played.match, game) in self._earlier:  # a kill came before it was journalled
                self._check(played.match, game, hands[-1].score)
                continue
            name = f"match-{played.match + 1:0{self._digits[0]}}-game-{game + 1:0{self._digits[1]}}"
            write_egn(self.folder / f"{name}.egn", hands, self._players(played.match, game))

    def _check(self, match: int, game: int, score: Sequence[int]) -> None:
        record, players = read_egn(self._earlier[match, game]), self._players(match, game)
        # A record cuts long names short.
        if record.score != tuple(score) or not all(map(str.startswith, players, record.players)):
            raise self._taken()

    def _players(self, match: int, game: int) -> list[str]:
        return [printable(member.label) for member in self._entered.seating(match, game)]

    def _taken(self) -> RecordError:
        return RecordError(f"{self.folder} already holds a match's records. Name another folder.")
