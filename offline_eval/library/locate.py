"""Find, by its hash, this machine's copy of a model that another machine has named."""

import contextlib
import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.library.find import Found, installed
from offline_eval.library.fingerprint import joint_sha256
from offline_eval.storage import Stamps, stamps_of
from offline_eval.values.request import ModelInfo


def locate(model: ModelInfo) -> ModelInfo:
    """The same path is tried first, and then the library."""
    here = [Found(model.name, "gguf", model.path), *(m for m in installed() if m.kind == "gguf")]
    sized = (each.files for each in here if _size(each.files) == model.size)
    stamps = _with_hash(sized, model.sha256, model.name)
    projector = model.projector
    if projector:
        pulled = (each.record.projector for each in here if each.record)
        places = ([place] for place in [projector.path, *pulled] if place and place.is_file())
        stamps += _with_hash(places, projector.sha256, "the projector")
        projector = projector._replace(path=stamps[-1][0])
    return dataclasses.replace(model, path=stamps[0][0], projector=projector, stamps=stamps)


def _size(files: Sequence[Path]) -> int | None:
    with contextlib.suppress(OSError):
        return sum(file.stat().st_size for file in files)
    return None


def _with_hash(candidates: Iterable[Sequence[Path]], sha256: str, name: str) -> Stamps:
    for files in candidates:
        stamps = stamps_of(files)
        if joint_sha256(files) == sha256:
            return stamps
    raise InputError(
        f"it has no copy of {name} with the hash {sha256[:12]}, in its library or at the same "
        "path. Bring it there with `offline-eval bundle create --models-only`."
    )
