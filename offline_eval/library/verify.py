"""Check that a model's files are still the ones that were fetched."""

from typing import Any

from offline_eval.errors import InputError
from offline_eval.library.find import Found
from offline_eval.library.fingerprint import read_sha256
from offline_eval.library.header import read_header
from offline_eval.library.records import read_record

_HASH_LENGTH = 64


def verify(model: Found) -> dict[str, Any]:
    """`hashed` is false where nobody has recorded a hash, and only the length can be checked."""
    record = model.record
    known = (
        {record.folder / name: digest for name, digest in record.sha256.items()} if record else {}
    )
    if model.source in ("ollama", "huggingface"):  # these name a file by its hash
        names = {path: path.resolve().name.removeprefix("sha256-") for path in model.files}
        known = {path: name for path, name in names.items() if len(name) == _HASH_LENGTH}
    fault = None
    try:
        if model.kind == "unreadable":
            read_record(model.name)
        for path, digest in known.items():
            if not path.is_file() or read_sha256(path) != digest:
                state = "has changed" if path.is_file() else "is missing"
                raise InputError(
                    f"{path} {state}. Delete the model, and fetch or install it again."
                )
        if model.kind == "gguf":
            for path in model.files:
                read_header(path)
    except (InputError, OSError) as error:
        fault = str(error)
    return {"name": model.name, "hashed": bool(known), "fault": fault}
