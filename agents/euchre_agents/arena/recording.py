"""Writing the games of a match as EGN files."""

import os
from collections.abc import Sequence
from pathlib import Path

from euchre_agents.arena.chunk import Played, seated
from euchre_agents.arena.teams import Team
from euchre_agents.support.outputs import printable
from euchre_env.engine.table import NUM_SEATS
from euchre_env.records import RecordError, write_egn


class Recorder:
    """Writes `match-1-game-01.egn` and so on. Games 1 and 2 are a pair, as are 3 and 4."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        matches: Sequence[tuple[Team, Team]],
        games: int,
        resumed: bool = False,
    ) -> None:
        self.folder, self.matches = Path(os.path.expanduser(folder)), matches
        self._digits = len(str(len(matches))), len(str(games))
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise RecordError(
                f"Cannot make the folder {folder} for records: {cause}. Name a new or an empty one."
            ) from None
        if not resumed and any(self.folder.glob("match-*-game-*.egn")):
            raise RecordError(f"{folder} already holds a match's records. Name another folder.")

    def add(self, played: Played) -> None:
        teams, match = self.matches[played.match], played.match + 1
        for game, hands in enumerate(played.records, 2 * played.pairs.first):
            seats = (seated(teams, game, seat) for seat in range(NUM_SEATS))
            players = [printable(teams[side].bot_names[index]) for side, index in seats]
            name = f"match-{match:0{self._digits[0]}}-game-{game + 1:0{self._digits[1]}}.egn"
            write_egn(self.folder / name, hands, players)
