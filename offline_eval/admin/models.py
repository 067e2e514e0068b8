"""What the `models` commands do. Not part of the public API."""

import contextlib
import shutil
from collections.abc import Sequence
from typing import Any

from offline_eval.errors import InputError
from offline_eval.library.catalog import catalog
from offline_eval.library.find import Found, installed
from offline_eval.library.header import describe, read_header
from offline_eval.library.records import library_folder, read_record, record_names
from offline_eval.storage import layers_folder
from offline_eval.text.words import listing


def list_models() -> list[dict[str, Any]]:
    return [_row(found) for found in installed()]


def pullable_models() -> list[dict[str, Any]]:
    return [
        {"name": entry.name, "download": entry.download, "note": entry.note}
        for entry in catalog().values()
        if read_record(entry.name) is None
    ]


def _row(found: Found) -> dict[str, Any]:
    record = found.record
    try:
        quantization = None
        if found.kind == "gguf":
            quantization = describe(read_header(found.path))["quantization"]
    except InputError:
        quantization = "damaged"
    return {
        "name": found.name,
        "kind": found.kind,
        "size": sum(path.stat().st_size for path in found.files if path.is_file()),
        "quantization": quantization,
        "source": found.source,
        "path": str(found.path),
        "repository": found.repository,
        "revision": record and record.revision,
        "licence": record and record.licence,
        "sha256": record and record.sha256,
    }


def remove_models(names: Sequence[str]) -> dict[str, int]:
    """The size of each. If one cannot be removed, none is."""
    pulled = {name.lower(): name for name in record_names()}
    for name in names:
        if name.lower() not in pulled:
            raise InputError(
                f"{name} is not a model that was pulled here. Those are: "
                f"{listing([*pulled.values()], 30) or 'none'}. Remove another with its own tool."
            )
    sizes = {}
    for name in dict.fromkeys(pulled[name.lower()] for name in names):
        folder = library_folder() / name
        _remove_layer_copies(name)
        sizes[name] = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        if folder.is_symlink():
            folder.unlink()
        else:
            shutil.rmtree(folder)
    return sizes


def _remove_layer_copies(name: str) -> None:
    with contextlib.suppress(InputError):  # an unreadable record names no hash
        record = read_record(name)
        if record is None:
            return
        for sha256 in record.sha256.values():
            for copy in layers_folder().glob(f"{sha256}-*"):
                copy.unlink()
