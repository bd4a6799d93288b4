"""Writing the games of a match as EGN files."""

import os
from pathlib import Path

from euchre_agents.arena.chunk import Chunk, seated
from euchre_env.records import RecordError, write_egn


class Recorder:
    """Writes `match-1-game-01.egn` and so on. Games 1 and 2 are a pair, as are 3 and 4."""

    def __init__(self, folder: str | os.PathLike[str], matches: int, games: int) -> None:
        self.folder = Path(os.path.expanduser(folder))
        self._digits = len(str(matches)), len(str(games))
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise RecordError(
                f"Cannot make the folder {folder} for records: {cause}. Name a new or an empty one."
            ) from None
        if any(self.folder.glob("match-*-game-*.egn")):
            raise RecordError(f"{folder} already holds a match's records. Name another folder.")

    def write(self, match: int, chunk: Chunk) -> None:
        for game, hands in enumerate(chunk.records, 2 * chunk.pairs.start):
            seats = (seated(chunk.teams, game, seat) for seat in range(4))
            players = [chunk.teams[side].bot_names[index] for side, index in seats]
            name = f"match-{match + 1:0{self._digits[0]}}-game-{game + 1:0{self._digits[1]}}.egn"
            write_egn(self.folder / name, hands, players)
