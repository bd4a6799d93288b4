"""Keeps other web sites away from the table, and requests small."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 2048

# Any port, so that the table also works through a forwarded one.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?", re.IGNORECASE)
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """ASGI middleware that refuses a request before any route sees it.

    With FastAPI's `@app.middleware`, Ctrl-C would print a traceback while a bot is thinking.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        refusal = _refusal(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else ()
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self.app
        await app(scope, receive, send_with_headers)


def _refusal(method: str, headers: Headers) -> tuple[int, str] | None:
    host = headers.get("host", "")
    if not _LOOPBACK_HOST.fullmatch(host):
        return 403, "The table answers only as 127.0.0.1 or localhost. Open it under that name."
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}".lower():
        return 403, "The table takes requests only from its own page."
    # With a declared length, the HTTP server itself never hands over more than that.
    length = headers.get("content-length", "0")
    if "transfer-encoding" in headers or not re.fullmatch("[0-9]{1,20}", length):
        return 411, "A request must declare its Content-Length."
    if int(length) > MAX_REQUEST_BYTES:
        return 413, f"A request may hold at most {MAX_REQUEST_BYTES} bytes."
    # Another site can post a form or plain text unasked, but not JSON.
    media_type = headers.get("content-type", "").split(";")[0].strip().lower()
    if method == "POST" and media_type != "application/json":
        return 415, "Send the request as application/json."
    return None
