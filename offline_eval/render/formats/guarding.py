"""Tell a file of ours from one that a person has worked on, which is never replaced."""

import contextlib
import hashlib
import io
import itertools
import json
import zipfile
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.translations.reviews import looks_like_review, shows_work
from offline_eval.results.notice import Notice, quoting
from offline_eval.storage import home, write_whole, writing

FORMAT = 1
# In a workbook's properties, which editors keep. They drop the seal.
REVIEW_PROPERTY = "offline-eval review format"


def check_not_somebodys_work(path: Path) -> None:
    if is_somebodys_work(path):
        raise InputError(
            f"{path} holds somebody's work, and is not replaced. Give another name, "
            "or move the file."
        )


def is_somebodys_work(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.suffix.lower() == ".xlsx" and _has_review_property(path):
        return not _is_sealed(path)
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        return _digest(path.read_bytes()) not in json.loads(_record(path).read_bytes())["sha256"]
    return path.suffix.lower() in (".xlsx", ".csv", ".tsv") and shows_work(path)


def is_ours(path: Path) -> bool:
    """We wrote it, whatever has become of it since."""
    return _record(path).is_file()


def is_review(path: Path) -> bool:
    return _has_review_property(path) or looks_like_review(path)


def free_if_changed(path: Path) -> tuple[Path, list[Notice]]:
    """For the end of a run: a person may have saved the file since its start."""
    if not is_somebodys_work(path):
        return path, []
    names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    free = next(name for name in names if not name.exists())
    text = f"{path} was changed during the run, and stays. The new one is {free}."
    return free, [quoting("note", path, text)]


def write_recorded(path: Path, content: bytes) -> None:
    """The record comes first and knows the old content too, so that a kill leaves no doubt."""
    known = [_digest(content), *([_digest(path.read_bytes())] if path.is_file() else [])]
    _remember(path, known)
    with writing(path) as scratch:
        scratch.write_bytes(content)
    _remember(path, known[:1])


def sealed(workbook: bytes) -> bytes:
    """With the hash of its parts as the archive's comment."""
    content = io.BytesIO(workbook)
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = _seal(archive)
    return content.getvalue()


def _remember(path: Path, digests: list[str]) -> None:
    with contextlib.suppress(OSError):  # a read-only home must not cost the translations
        _record(path).parent.mkdir(parents=True, exist_ok=True)
        write_whole(_record(path), json.dumps({"format": FORMAT, "sha256": digests}))


def _record(path: Path) -> Path:
    return home() / "written" / f"{_digest(bytes(path.resolve()))[:32]}.json"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _seal(archive: zipfile.ZipFile) -> bytes:
    return _digest(
        repr([(part.filename, part.CRC) for part in archive.infolist()]).encode()
    ).encode()


def _is_sealed(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return archive.comment == _seal(archive)


def _has_review_property(path: Path) -> bool:
    with (
        contextlib.suppress(OSError, KeyError, zipfile.BadZipFile),
        zipfile.ZipFile(path) as archive,
    ):
        return REVIEW_PROPERTY.encode() in archive.read("docProps/custom.xml")
    return False
