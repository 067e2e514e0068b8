"""Heads on disk: those that are shipped, those that a bundle brought, and the user's own."""

import dataclasses
import hashlib
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from offline_eval.errors import InputError
from offline_eval.library.records import library_folder
from offline_eval.outputs import write_output
from offline_eval.storage import expanded
from offline_eval.values.head import FORMAT, Head
from offline_eval.values.request import ModelInfo

_MOST_BYTES = 20_000_000


def head_path(wanted: Path) -> Path:
    installed = library_folder() / wanted.name / wanted.name
    places = expanded(wanted), installed, _shipped_folder() / f"{wanted}.head"
    return next((each for each in places if each.is_file()), places[0])


def read_head(wanted: Path) -> Head:
    import msgspec

    path = head_path(wanted)
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES)
        stored = msgspec.json.decode(data)
        if (stated := stored["format"]) > FORMAT:
            raise InputError(f"{path} has format {stated}, from a later offline-eval. Upgrade.")
        stored = upgrade(stored)
        head = msgspec.convert(stored, Head)
        if not np.isfinite(head.vector).all() or not head.layers or min(head.layers) < 0:
            raise ValueError
        if head.checksum != _checksum(stored):
            raise ValueError
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path} is no head, or is damaged. `offline-eval fit` makes one."
        ) from None
    return head


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has no checksum, and what else came with format 2 takes its default."""
    if stored["format"] > 1 or stored.get("checksum"):
        return stored
    return stored | {"checksum": _checksum(stored)}


def write_head(head: Head, path: Path) -> None:
    import msgspec

    head = dataclasses.replace(head, checksum=_checksum(msgspec.to_builtins(head)))
    write_output(path, msgspec.json.format(msgspec.json.encode(head), indent=1) + b"\n")


def shipped_head(model: ModelInfo, reference: bool) -> Head | None:
    return next((head for head in shipped_heads(model) if head.reference == reference), None)


def shipped_heads(model: ModelInfo) -> list[Head]:
    heads = map(read_head, sorted(_shipped_folder().glob("*.head")))
    return [head for head in heads if head.is_for(model)]


def _shipped_folder() -> Path:
    return Path(str(resources.files("offline_eval") / "heads"))


def _checksum(stored: dict[str, Any]) -> str:
    """Of the fields as the file has them, so that fields added later leave it as it is."""
    import msgspec

    fields = stored | {"checksum": ""}
    return hashlib.sha256(msgspec.json.encode(fields, order="sorted")).hexdigest()
