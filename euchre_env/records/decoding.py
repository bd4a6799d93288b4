"""From a file's bytes to JSON values, within stated limits."""

import json
import re
import reprlib
from typing import Any

from euchre_env.errors import RecordError
from euchre_env.files import NotTextError, as_text

MAX_BYTES = 4_000_000

PACKED_ADVICE = "Export the game as plain JSON, in an .egn file."

_MAX_DIGITS = 18
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")


def decode(content: bytes | str) -> Any:
    """The JSON value in `content`, which may be UTF-8, UTF-16, UTF-32 or Windows-1252."""
    if len(content) > MAX_BYTES:
        raise RecordError(f"it is larger than {MAX_BYTES // 10**6} MB, the limit for one file.")
    try:
        text = as_text(content)
    except NotTextError as error:
        raise RecordError(f"{error} Packed .egnb files are not read.") from None
    if not text.strip():
        raise RecordError("it is empty. A record is one JSON object.")
    if _CONTROL.search(text[:200]) and not text.lstrip().startswith("{"):
        raise RecordError(f"it is binary, and packed .egnb files are not read. {PACKED_ADVICE}")
    try:
        # Not strict: a line break or a tab typed inside a comment is harmless.
        return json.loads(text, object_pairs_hook=_object, parse_int=_whole, strict=False)
    except json.JSONDecodeError as error:
        raise RecordError(_syntax_fault(error)) from None
    except RecursionError:
        raise RecordError("its brackets nest too deep. A game needs 9 levels.") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise RecordError(f"the key {reprlib.repr(key)} is twice in one object. Remove one.")
        found[key] = value
    return found


def _whole(digits: str) -> int | float:
    # Python refuses very long numbers with its own error; as a float it is refused in its place.
    return int(digits) if len(digits) <= _MAX_DIGITS else float("inf")


def _syntax_fault(error: json.JSONDecodeError) -> str:
    place, rest = f"line {error.lineno}, column {error.colno}", error.doc[error.pos :].strip()
    if error.msg == "Extra data":
        return f"{place}: more text follows the record. A file holds one game or match."
    if not error.doc.lstrip().startswith(("{", "[")):
        return f"{place}: it is not JSON. A record starts with '{{'."
    if error.msg.startswith("Unterminated") or re.fullmatch(r"[\w.+\\-]{0,6}", rest):
        return f"{place}: the file ends in the middle of the record. Copy or export it again."
    cause = error.msg.removesuffix(" at")
    return f"{place}: {cause[0].lower()}{cause[1:]} at {rest[:20]!r}. Correct the JSON there."
