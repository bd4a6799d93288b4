"""Safetensors files that carry a kind, a version and a checksum."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from euchre_env.errors import EuchreError

Arrays: TypeAlias = dict[str, NDArray[Any]]

_KEY = "euchre"  # one key only: safetensors writes several in a random order
_LENGTH = 8  # bytes at the start of a safetensors file, which give the length of its JSON header


class DamagedFileError(EuchreError):
    """A stored file that cannot be read, or whose contents do not match its checksum."""


class ForeignFileError(DamagedFileError):
    """A file of tensors that something other than this trainer wrote."""


class Tensors(NamedTuple):
    arrays: Arrays
    info: dict[str, Any]
    version: int


def packed_tensors(kind: str, version: int, arrays: Arrays, info: Mapping[str, Any]) -> bytes:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = json.loads(json.dumps({"kind": kind, "version": version, "info": info}))
    header["sha256"] = checksum(arrays, header)
    return save(arrays, {_KEY: json.dumps(header)})


def read_tensors(path: Path, kind: str, newest: int) -> Tensors:
    """A file of `kind`, up to format version `newest`."""
    return unpacked_tensors(read_bytes(path, kind), path, kind, newest)


def unpacked_tensors(content: bytes, name: object, kind: str, newest: int) -> Tensors:
    """As `read_tensors`, from the content of the file that messages call `name`."""
    try:
        end = _LENGTH + int.from_bytes(content[:_LENGTH], "little")
        contents = {} if _is_torch_file(content) else json.loads(content[_LENGTH:end])
        if ours := (contents.get("__metadata__") or {}).get(_KEY):
            arrays, header = load(content), json.loads(ours)
            intact = header.pop("sha256") == checksum(arrays, header)
    except (SafetensorError, KeyError, ValueError, TypeError, AttributeError, RecursionError):
        raise _unreadable(name, kind) from None
    if not ours:
        raise ForeignFileError(
            f"{name} is not a {kind} file from this trainer. To play a torch module that was "
            "trained elsewhere, write its policy file with euchre_agents.save_policy."
        )
    if not intact:
        raise DamagedFileError(f"{name} is damaged: its checksum is wrong. Use another copy.")
    if header["kind"] != kind:
        raise EuchreError(
            f"{name} is a {header['kind']} file, not a {kind} file. "
            "A run's weights are its policy.safetensors."
        )
    if header["version"] > newest:
        raise EuchreError(
            f"{name} has {kind} format {header['version']}, and this release reads up to "
            f"{newest}. Upgrade the package."
        )
    return Tensors(arrays, header["info"], header["version"])


def read_bytes(path: Path, kind: str) -> bytes:
    """The content of a file of tensors. Any other is refused by its first bytes, however large."""
    try:
        with path.open("rb") as file:  # not by safetensors, which cannot open every name
            opening = file.read(_LENGTH + 1)
            if not (opening.startswith(b"{", _LENGTH) or _is_torch_file(opening)):
                raise _unreadable(path, kind)
            return opening + file.read()
    except FileNotFoundError:
        raise EuchreError(f"There is no file {path}. Check the path.") from None
    except OSError as error:
        raise DamagedFileError(f"Cannot read {path}: {error.strerror or error}.") from None


def _is_torch_file(content: bytes) -> bool:
    """`torch.save` writes a zip archive, or formerly a pickle."""
    return content.startswith((b"PK\x03\x04", b"\x80")) and not content.startswith(b"{", _LENGTH)


def _unreadable(name: object, kind: str) -> DamagedFileError:
    return DamagedFileError(
        f"{name} is damaged, or is not a {kind} file from this trainer. Use another copy."
    )


def section(arrays: Arrays, name: str) -> Arrays:
    """The arrays filed under `name/`, with that prefix removed."""
    prefix = f"{name}/"
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


def filed_under(name: str, arrays: Arrays) -> Arrays:
    return {f"{name}/{key}": array for key, array in arrays.items()}


def checksum(arrays: Arrays, header: Mapping[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(np.asarray(array, order="C").reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
