"""Serving the table on this computer only."""

import errno
import socket
import threading
import webbrowser
from contextlib import suppress

import uvicorn

from euchre_agents.table.app import create_app
from euchre_agents.table.lobby import Lobby
from euchre_env.errors import EuchreError

LOOPBACK = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """A socket that listens on loopback. Port 0 takes any free one."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0].lower()
        if error.errno == errno.EADDRINUSE:
            reason = "it is in use, perhaps by another `euchre play`"
        raise EuchreError(
            f"Cannot listen on port {port}: {reason}. "
            "Choose another with --port, or any free one with --port 0."
        ) from None


def address(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/"


def create_server(lobby: Lobby) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(lobby),
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def serve(lobby: Lobby, listener: socket.socket, open_browser: bool) -> None:
    """Answer requests until Ctrl-C."""
    server, url = create_server(lobby), address(listener)
    with suppress(KeyboardInterrupt):
        print(f"The table is at {url} (Ctrl-C closes it)", flush=True)
        if open_browser:
            # On a thread, because a text-mode browser does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.run([listener])
