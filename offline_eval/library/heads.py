"""Heads on disk: those that are shipped, those that a bundle brought, and the user's own."""

from importlib import resources
from pathlib import Path

import numpy as np

from offline_eval.errors import InputError
from offline_eval.library.records import library_folder
from offline_eval.storage import expanded, writing
from offline_eval.values.head import FORMAT, Head
from offline_eval.values.request import ModelInfo

_MOST_BYTES = 20_000_000


def head_path(wanted: Path) -> Path:
    installed = library_folder() / wanted.name / wanted.name
    wanted = expanded(wanted)
    return installed if not wanted.exists() and installed.is_file() else wanted


def read_head(wanted: Path) -> Head:
    import msgspec

    path = head_path(wanted)
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES)
        if (stated := msgspec.json.decode(data)["format"]) > FORMAT:
            raise InputError(f"{path} has format {stated}, from a later offline-eval. Upgrade.")
        head = msgspec.json.decode(data, type=Head)
        if not np.isfinite(head.vector).all() or not head.layers or min(head.layers) < 0:
            raise ValueError
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path} is no head, or is damaged. `offline-eval fit` makes one."
        ) from None
    return head


def write_head(head: Head, path: Path) -> None:
    import msgspec

    with writing(path) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(head), indent=1) + b"\n")


def shipped_head(model: ModelInfo, reference: bool) -> Head | None:
    paths = sorted(Path(str(resources.files("offline_eval") / "heads")).glob("*.head"))
    heads = map(read_head, paths)
    return next(
        (each for each in heads if each.is_for(model) and each.reference == reference), None
    )
