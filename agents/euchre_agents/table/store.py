"""Games on disk, so that play goes on after the server restarts."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from platformdirs import user_state_path
from pydantic import BaseModel, ConfigDict, Field

from euchre_env.engine.table import NUM_SEATS
from euchre_env.errors import EuchreError
from euchre_env.files import write_atomically

VERSION = 1
MAX_GAMES = 64
MAX_BYTES = 2**21  # a game of 1,000 hands, the longest that the rules allow, takes a tenth

_GAME_FILE = re.compile(r"[0-9a-f]{24}\.json")  # nothing else in the folder is read or removed


class StoredGameError(EuchreError):
    """A game's file that cannot be used. The message says why."""


class StoredGame(BaseModel):
    """Enough to replay a game. A bot's name is only ever looked up among those on offer."""

    model_config = ConfigDict(strict=True, frozen=True)

    version: int = VERSION
    rules: dict[str, bool | int | str | None]
    bots: Annotated[list[str], Field(min_length=NUM_SEATS, max_length=NUM_SEATS)]
    coach: str
    watching: bool
    seed: int
    moves: list[str]  # every seat's, in order
    step: Annotated[int, Field(ge=0)]  # tells whether a finished trick or hand is still shown


def default_folder() -> Path:
    return user_state_path("euchre", appauthor=False) / "games"


class GameStore:
    """A folder with a file for each of the `MAX_GAMES` games that were played last."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def save(self, name: str, game: StoredGame) -> None:
        path = self.folder / f"{name}.json"
        is_new = not path.exists()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, json.dumps(game.model_dump()).encode())
        if is_new:
            self._make_room(path)

    def load(self, name: str) -> StoredGame | None:
        """The game called `name`, or None if there is none."""
        path = self.folder / f"{name}.json"
        try:
            if not _GAME_FILE.fullmatch(f"{name}.json") or not path.is_file():
                return None
            if path.stat().st_size > MAX_BYTES:
                raise StoredGameError("its file is too large to be a game")
            fields = json.loads(path.read_bytes())
            if fields["version"] > VERSION:
                raise StoredGameError("it was saved by a newer release")
            return StoredGame.model_validate(fields)
        except StoredGameError:
            raise
        except OSError as error:
            raise StoredGameError(f"its file cannot be read ({error.strerror})") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise StoredGameError("its file is damaged") from None

    def _make_room(self, newest: Path) -> None:
        with suppress(FileNotFoundError):  # another server is making room too
            games = [path for path in self.folder.iterdir() if _GAME_FILE.fullmatch(path.name)]
            games.sort(key=lambda path: (path == newest, path.stat().st_mtime_ns))
            for path in games[:-MAX_GAMES]:
                path.unlink()
