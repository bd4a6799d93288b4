"""Safetensors files that are written atomically and carry a kind, a version and a checksum."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from euchre_env.errors import EuchreError
from euchre_env.files import write_atomically

Arrays: TypeAlias = dict[str, NDArray[Any]]

MAX_BYTES = 2**31
_TORCH_FILES = b"PK\x03\x04", b"\x80"  # how a zip archive and a pickle begin
_KEY = "euchre"  # one key only: safetensors writes several in a random order


class DamagedFileError(EuchreError):
    """A stored file that cannot be read, or whose contents do not match its checksum."""


def write_tensors(
    path: Path, kind: str, version: int, arrays: Arrays, info: Mapping[str, Any]
) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = json.loads(json.dumps({"kind": kind, "version": version, "info": info}))
    header["sha256"] = checksum(arrays, header)
    write_atomically(path, save(arrays, {_KEY: json.dumps(header)}))


def read_tensors(path: Path, kind: str, newest: int) -> tuple[Arrays, dict[str, Any]]:
    """The arrays and the information in a file of `kind`, up to format version `newest`."""
    return read_versioned(path, kind, newest)[:2]


def read_versioned(path: Path, kind: str, newest: int) -> tuple[Arrays, dict[str, Any], int]:
    """As `read_tensors`, and the file's format version too."""
    content = read_bytes(path, kind)
    try:
        if content.startswith(_TORCH_FILES) and not content.startswith(b'{"', 8):
            raise EuchreError(
                f"{path} is a pickle or an archive, such as torch.save writes. We read only the "
                f".safetensors {kind} files that this trainer writes. To play your own torch "
                "network, wrap it in ObservationBot and name it as file.py:factory."
            )
        arrays = load(content)
        length = int.from_bytes(
            content[:8], "little"
        )  # of the JSON that a safetensors file opens with
        header = json.loads(json.loads(content[8 : 8 + length])["__metadata__"][_KEY])
        intact = header.pop("sha256") == checksum(arrays, header)
    except EuchreError:
        raise
    except (SafetensorError, KeyError, ValueError, TypeError, AttributeError, RecursionError):
        raise DamagedFileError(
            f"{path} is damaged, or is not a {kind} file from this trainer. Use another copy."
        ) from None
    if not intact:
        raise DamagedFileError(f"{path} is damaged: its checksum is wrong. Use another copy.")
    if header["kind"] != kind:
        raise EuchreError(
            f"{path} is a {header['kind']} file, not a {kind} file. "
            "A run's weights are its policy.safetensors."
        )
    if header["version"] > newest:
        raise EuchreError(
            f"{path} has {kind} format {header['version']}, and this release reads up to "
            f"{newest}. Upgrade the package."
        )
    return arrays, header["info"], header["version"]


def read_bytes(path: Path, kind: str) -> bytes:
    try:
        with path.open("rb") as file:  # not by safetensors, which cannot open every name
            if (size := os.fstat(file.fileno()).st_size) > MAX_BYTES:
                raise EuchreError(f"{path} is over 2 GB, too large to be a {kind} file.")
            return file.read(size)
    except FileNotFoundError:
        raise EuchreError(f"There is no file {path}. Check the path.") from None
    except OSError as error:
        raise DamagedFileError(f"Cannot read {path}: {error.strerror or error}.") from None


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
        digest.update(array.tobytes())
    return digest.hexdigest()
