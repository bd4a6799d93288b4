"""Games on disk, so that play goes on after the server restarts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from platformdirs import user_state_path
from pydantic import BaseModel, ConfigDict, Field

from euchre_agents.table.seating import Setup
from euchre_env.errors import EuchreError
from euchre_env.files import remove, write_atomically

VERSION = 1
MAX_BYTES = 2**21  # a game of 1,000 hands, the longest that the rules allow, takes a tenth

_GAME_NAME = re.compile("[0-9a-f]{24}")  # nothing else in the folder is read or removed


class UnknownGameError(EuchreError):
    """A game that cannot go on here. `setup` is the nearest to its own, where that is known."""

    def __init__(self, reason: str, setup: Setup | None = None) -> None:
        super().__init__(f"This game cannot go on: {reason}.")
        self.setup = setup


class StoredGame(BaseModel):
    """Enough to replay a game. A bot's name is only ever looked up among those on offer."""

    model_config = ConfigDict(strict=True, frozen=True)

    version: int = VERSION
    rules: dict[str, bool | int | str | None]
    bots: Annotated[tuple[str, str, str, str], Field(strict=False)]  # a list in the file
    coach: str
    watching: bool
    seed: int
    moves: list[str]  # every seat's, in order
    step: Annotated[int, Field(ge=0)]  # tells whether a finished trick or hand is still shown
    under_way: bool = True  # if not, the list of unfinished games need not replay it


def default_folder() -> Path:
    return user_state_path("euchre", appauthor=False) / "games"


class GameStore:
    """A folder with a file for each game, which stays until the player deletes it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def save(self, name: str, game: StoredGame) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(self.folder / f"{name}.json", json.dumps(game.model_dump()).encode())

    def delete(self, name: str) -> None:
        try:
            if _GAME_NAME.fullmatch(name):
                remove(self.folder / f"{name}.json")
        except OSError as error:
            raise EuchreError(f"Cannot delete the game: {error.strerror}.") from None

    def under_way(self) -> Iterator[tuple[str, StoredGame, float]]:
        """Each readable game that may be unfinished, with its name and when it was saved."""
        for path in self.folder.glob("*.json"):
            with suppress(UnknownGameError, OSError):
                if (game := self.load(path.stem)) and game.under_way:
                    yield path.stem, game, path.stat().st_mtime

    def load(self, name: str) -> StoredGame | None:
        """The game called `name`, or None if there is none."""
        path = self.folder / f"{name}.json"
        try:
            if not _GAME_NAME.fullmatch(name) or not path.is_file():
                return None
            if path.stat().st_size > MAX_BYTES:
                raise UnknownGameError("its file is too large to be a game")
            fields = json.loads(path.read_bytes())
            if fields["version"] > VERSION:
                raise UnknownGameError("it was saved by a newer release")
            return StoredGame.model_validate(fields)
        except UnknownGameError:
            raise
        except OSError as error:
            raise UnknownGameError(f"its file cannot be read ({error.strerror})") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise UnknownGameError("its file is damaged") from None
