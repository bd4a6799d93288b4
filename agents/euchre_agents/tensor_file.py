"""Safetensors files that are written atomically and carry a kind, a version and a checksum."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from euchre_env.errors import EuchreError

Arrays: TypeAlias = dict[str, NDArray[Any]]

MAX_BYTES = 2**31
PARTIAL_SUFFIX = ".partial"
_KEY = "euchre"  # one key only: safetensors writes several in a random order


class DamagedFileError(EuchreError):
    """A stored file that cannot be read, or whose contents do not match its checksum."""


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that a kill or a full disk leaves the old file whole."""
    partial = path.with_name(path.name + PARTIAL_SUFFIX)
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_tensors(
    path: Path, kind: str, version: int, arrays: Arrays, info: Mapping[str, Any]
) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = json.loads(json.dumps({"kind": kind, "version": version, "info": info}))
    header["sha256"] = _checksum(arrays, header)
    write_atomically(path, save(arrays, {_KEY: json.dumps(header)}))


def read_tensors(path: Path, kind: str, newest: int) -> tuple[Arrays, dict[str, Any]]:
    """The arrays and the information in a file of `kind`, up to format version `newest`."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise EuchreError(f"{path} is over 2 GB, too large to be a {kind} file.")
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        intact = header.pop("sha256") == _checksum(arrays, header)
    except EuchreError:
        raise
    except FileNotFoundError:
        raise EuchreError(f"There is no file {path}. Check the path.") from None
    except OSError as error:
        raise DamagedFileError(f"Cannot read {path}: {error.strerror or error}.") from None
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
    return arrays, header["info"]


def _checksum(arrays: Arrays, header: Mapping[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
