"""Heads on disk: those that are shipped, those that a bundle brought, and the user's own."""

import dataclasses
import hashlib
import tomllib
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from offline_eval.errors import InputError
from offline_eval.library.records import library_folder
from offline_eval.outputs import write_output
from offline_eval.storage import expanded
from offline_eval.text.templates import built_in, placeholders
from offline_eval.values.head import FORMAT, Head, HeadPrompt
from offline_eval.values.request import ModelInfo

_MOST_BYTES = 20_000_000
_PLACEHOLDERS = {"source_lang", "target_lang", "source_seg", "reference_seg", "note"}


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
        # Format 1 has no checksum.
        if (stated > 1 or stored.get("checksum")) and stored["checksum"] != _checksum(stored):
            raise ValueError
        head = msgspec.convert(upgrade(stored), Head)
        if not np.isfinite(head.vector).all() or not head.layers or min(head.layers) < 0:
            raise ValueError
        _check_prompt(head.prompt)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path} is no head, or is damaged. `offline-eval fit` makes one."
        ) from None
    return head


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    """Before format 3, all heads had one prompt. What else a head lacks takes its default."""
    if stored["format"] >= 3:
        return stored
    prompt = tomllib.loads(built_in("head.toml"))["before-format-3"]
    if not stored.get("reads_notes"):
        prompt["question"] = prompt["question"].rpartition("\n")[0]
    return stored | {"prompt": prompt}


def write_head(head: Head, path: Path) -> None:
    import msgspec

    head = dataclasses.replace(head, checksum=_checksum(msgspec.to_builtins(head)))
    write_output(path, msgspec.json.format(msgspec.json.encode(head), indent=1) + b"\n")


def shipped_head(model: ModelInfo, reference: bool) -> Head | None:
    return next((head for head in shipped_heads(model) if head.reference == reference), None)


def shipped_heads(model: ModelInfo) -> list[Head]:
    heads = map(read_head, sorted(_shipped_folder().glob("*.head")))
    return [head for head in heads if head.is_for(model)]


def _check_prompt(prompt: HeadPrompt) -> None:
    if not placeholders(prompt.question + prompt.opening) <= _PLACEHOLDERS:
        raise ValueError


def _shipped_folder() -> Path:
    return Path(str(resources.files("offline_eval") / "heads"))


def _checksum(stored: dict[str, Any]) -> str:
    """Of the fields as the file has them, so that fields added later leave it as it is."""
    import msgspec

    fields = stored | {"checksum": ""}
    return hashlib.sha256(msgspec.json.encode(fields, order="sorted")).hexdigest()
