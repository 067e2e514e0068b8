"""One rule guards every file that we write for a user.

It is never an input, and never one that a person may have changed. We know our own files by a
record of their hash. Where that is gone, a file must show by itself that it is ours.
"""

import contextlib
import hashlib
import io
import itertools
import json
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from offline_eval.errors import InputError, RunError
from offline_eval.storage import home, replacing, write_whole

FORMAT = 1

# How files start that no person edits: a result, a head, a report and a bundle.
_OUR_START = re.compile(
    rb'\{"format": \d+, "method": "[^\n]*\n?\Z|\{\n "format": \d+,\n "model"|manifest\.json\0'
    rb"|\s*<!doctype html>.{0,200}default-src 'none'; img-src data:;",
    re.DOTALL,
)
_START_BYTES = 4096


def check_writable(path: Path, endings: list[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse now what could not be written after hours of work. `inputs` may be folders."""
    check_place(path, endings)
    if path.exists() and any(_is_read_from(path, each) for each in inputs):
        raise InputError(f"{path} is also an input of this run. Give the output another name.")
    check_not_somebodys_work(path)


def check_place(path: Path, endings: list[str]) -> None:
    if not path.name.lower().endswith(tuple(endings)):
        raise InputError(f"Cannot tell a format from the name {path}. Use {' or '.join(endings)}.")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}. Name a file in a folder that you can write to.")


def check_not_somebodys_work(path: Path) -> None:
    if is_somebodys_work(path):
        raise InputError(
            f"{path} may hold somebody's work, and is not replaced. Give another name, "
            "or move the file."
        )


def is_somebodys_work(path: Path) -> bool:
    if not path.is_file() or not path.stat().st_size or _is_sealed(path):
        return False
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        return _digest_of(path) not in json.loads(_record(path).read_bytes())["sha256"]
    return not _is_made_by_us(path)


def free_name(path: Path) -> Path:
    """For the end of a run: a person may have saved the file since its start."""
    if not is_somebodys_work(path):
        return path
    names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(name for name in names if not name.exists())


@contextlib.contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that becomes `path`, and is recorded, if the block ends well."""
    try:
        with replacing(path) as scratch:
            yield scratch
            # The record comes first and knows the old content too, so that a kill leaves no doubt.
            known = [_digest_of(each) for each in (scratch, path) if each.is_file()]
            _remember(path, known)
        _remember(path, known[:1])
    except OSError as error:
        raise RunError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def write_output(path: Path, content: bytes) -> None:
    with writing(path) as scratch:
        scratch.write_bytes(content)


def sealed(workbook: bytes) -> bytes:
    """With the hash of its parts as the archive's comment, which editors drop."""
    content = io.BytesIO(workbook)
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = _seal(archive)
    return content.getvalue()


def records_folder() -> Path:
    return home() / "written"


def _is_read_from(path: Path, given: Path) -> bool:
    if not given.is_dir():
        return given.exists() and given.samefile(path)
    # Of all that we write, only JSON could be taken for a folder's translations.
    is_inside = path.resolve().is_relative_to(given.resolve())
    return is_inside and path.suffix.lower() == ".json" and not _is_made_by_us(path)


def _is_made_by_us(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return bool(_OUR_START.match(file.read(_START_BYTES)))
    return False


def _remember(path: Path, digests: list[str]) -> None:
    with contextlib.suppress(OSError):  # a read-only home must not cost the result
        records_folder().mkdir(parents=True, exist_ok=True)
        write_whole(_record(path), json.dumps({"format": FORMAT, "sha256": digests}))


def _record(path: Path) -> Path:
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:32]
    return records_folder() / f"{name}.json"


def _digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _seal(archive: zipfile.ZipFile) -> bytes:
    parts = [(part.filename, part.CRC) for part in archive.infolist()]
    return hashlib.sha256(repr(parts).encode()).hexdigest().encode()


def _is_sealed(path: Path) -> bool:
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.comment == _seal(archive)
    return False
