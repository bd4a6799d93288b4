"""The routes that the page calls."""

import asyncio
import logging
import mimetypes
import secrets
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import Annotated, Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from euchre_agents.support.outputs import printable
from euchre_agents.support.threads import in_background
from euchre_agents.table.guard import Guard
from euchre_agents.table.hints import hint
from euchre_agents.table.lobby import Lobby
from euchre_agents.table.players import BotFailure
from euchre_agents.table.seating import Setup
from euchre_agents.table.session import OutOfTurnError
from euchre_agents.table.snapshot import Json, review, snapshot, summary
from euchre_agents.table.store import UnknownGameError
from euchre_env.engine.table import NUM_SEATS
from euchre_env.errors import EuchreError
from euchre_env.rules import PRESETS, Rules

# Windows' own table of these is often wrong, and browsers then refuse the files.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUS: dict[type, int] = {UnknownGameError: 404, OutOfTurnError: 409, BotFailure: 500}


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _NewGame(_Body):
    """Bots are indexes into the list on offer, so a request cannot name a file or a module."""

    rules: dict[str, bool | int | str | None]
    bots: Annotated[list[int], Field(min_length=NUM_SEATS, max_length=NUM_SEATS)]
    coach: int
    watching: bool


class _Step(_Body):
    step: int


class _Move(_Step):
    action: str


def create_app(lobby: Lobby) -> FastAPI:
    app = FastAPI(openapi_url=None)  # FastAPI's own documentation pages load from the network
    app.add_middleware(Guard)
    for kind in (EuchreError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    _add_game_routes(app, lobby)
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/", StaticFiles(packages=[("euchre_agents.table", "static")], html=True))
    return app


def _on_own_thread(route: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    """For a route that calls bots. Hung ones would use up the threads that all routes share."""

    @wraps(route)
    async def answer(**arguments: Any) -> Any:
        try:
            return await asyncio.wrap_future(in_background(partial(route, **arguments)))
        except asyncio.CancelledError:  # Ctrl-C, while a bot was thinking
            return JSONResponse({"error": "The table has been closed."}, 503)

    return answer


def _add_game_routes(app: FastAPI, lobby: Lobby) -> None:
    # The page resumes its last game only if `launch` is as it was then. It changes with the
    # command's bots and rules, and at every start with a seed.
    launch = secrets.token_hex(8) if lobby.is_seeded else lobby.default.to_dict()

    @app.get("/api/options")
    def options() -> Any:
        presets = map(Rules.preset, PRESETS)
        return {
            "bots": lobby.bench.names,
            "presets": {each.name: each.to_dict() for each in presets if not each.is_small},
            "setup": _setup_json(lobby, lobby.default),
            "launch": launch,
        }

    @app.post("/api/games")
    def start(body: _NewGame) -> Any:
        *bots, coach = (_offered(lobby, place) for place in (*body.bots, body.coach))
        setup = Setup(Rules.of(body.rules), tuple(bots), coach, body.watching)
        return show(lobby.add(lobby.deal(setup)))

    @app.get("/api/games")
    def unfinished() -> Any:
        return [{"id": name, "saved": at} | summary(each) for name, each, at in lobby.unfinished()]

    @app.delete("/api/games/{game}")
    def delete(game: str) -> None:
        lobby.delete(game)

    @app.get("/api/games/{game}")
    def show(game: str) -> Any:
        with lobby.visit(game) as session:
            about = {
                "id": game,
                "setup": _setup_json(lobby, session.setup),
                "offered": lobby.bench.names,
                "save_failure": lobby.save_failure,
            }
            return JSONResponse(about | snapshot(session))

    @app.post("/api/games/{game}/move")
    @_on_own_thread
    def move(game: str, body: _Move) -> Any:
        with lobby.change(game, body.step) as session:
            session.play(body.action)
        return show(game)

    @app.post("/api/games/{game}/advance")
    @_on_own_thread
    def advance(game: str, body: _Step) -> Any:
        with lobby.change(game, body.step) as session:
            session.advance()
        return show(game)

    @app.get("/api/games/{game}/hint")
    @_on_own_thread
    def show_hint(game: str, step: int) -> Any:
        with lobby.visit(game) as session:
            session.check_step(step)
            view = session.view_to_move()
        return hint(session, view)  # unlocked: the game may go on while the coach thinks

    @app.get("/api/games/{game}/hands/{number}")
    def show_review(game: str, number: int) -> Any:
        with lobby.visit(game) as session:
            return review(session, number)

    @app.get("/api/games/{game}/hands/{number}/decisions/{index}")
    @_on_own_thread
    def show_hindsight(game: str, number: int, index: int) -> Any:
        with lobby.visit(game) as session:
            decision = session.decision(number, index)
        return hint(session, decision.view)

    @app.get("/api/games/{game}/record")
    def record(game: str) -> Any:
        with lobby.visit(game) as session:
            return session.records()


def _setup_json(lobby: Lobby, setup: Setup) -> Json:
    place = lobby.bench.names.index
    return {
        "rules": setup.rules.to_dict(),
        "bots": [place(name) for name in setup.bots],
        "coach": place(setup.coach),
        "watching": setup.watching,
    }


def _offered(lobby: Lobby, place: int) -> str:
    if not 0 <= place < len(lobby.bench.names):
        raise EuchreError("That bot is not on offer. Name it when you run euchre play.")
    return lobby.bench.names[place]


def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):  # no such route
        return JSONResponse({"error": f"{error.detail}."}, error.status_code)
    answer: Json = {"error": printable(error)}
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        answer["error"] = f"Malformed request at {place!a}: {fault['msg']}."
    if isinstance(error, BotFailure):
        logging.getLogger(__name__).error("%s %s", error, error.details)
        answer["error"] += " The terminal that runs euchre play says why."
    if isinstance(error, UnknownGameError) and error.setup:
        answer["setup"] = error.setup.to_dict()
    return JSONResponse(answer, _STATUS.get(type(error), 422))
