"""TensorBoard's file format: a sequence of events, each with its length and checksums.

TensorBoard's own writer would do, but takes a quarter of a second to import, and writes on a
background thread, where a full disk goes unnoticed.
"""

import struct
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event

_HEADER = struct.Struct("<QI")  # the event's length, and the checksum of that
_CHECKSUM = struct.Struct("<I")
_ALL_BITS = 0xFFFFFFFF


def record(**fields: Any) -> bytes:
    """An event with these fields, as a file holds it."""
    event = bytes(Event(**{"wall_time": time.time()} | fields).SerializeToString())
    header = _HEADER.pack(len(event), _checksum(len(event).to_bytes(8, "little")))
    return header + event + _CHECKSUM.pack(_checksum(event))


def read_events(path: Path) -> Iterator[Any]:
    """The events in a file, up to the first that a kill has cut short."""
    content, start = path.read_bytes(), 0
    while (body := start + _HEADER.size) <= len(content):
        end = body + _HEADER.unpack_from(content, start)[0]
        if (start := end + _CHECKSUM.size) > len(content):
            return
        try:
            yield Event.FromString(content[body:end])
        except DecodeError:
            return


def _checksum(content: bytes) -> int:
    """CRC-32C, rotated and offset as the format asks."""
    crc, table = _ALL_BITS, _crc_table()
    for byte in content:
        crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8)
    crc ^= _ALL_BITS
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & _ALL_BITS


@cache
def _crc_table() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [crc >> 1 ^ (0x82F63B78 if crc & 1 else 0) for crc in table]
    return table
