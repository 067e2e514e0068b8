"""Where the tool keeps its files, and how it replaces one."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import platformdirs

from offline_eval.errors import RunError


def home() -> Path:
    chosen = os.environ.get("OFFLINE_EVAL_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("offline-eval", appauthor=False)


def expanded(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder, where no shell has seen to that."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path raises on ~nobody)


def layers_folder() -> Path:
    """Holds copies of models' first layers. Each name starts with its model's hash."""
    return home() / "layers"


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an owner-only scratch file that becomes `path` if the block ends well."""
    descriptor, scratch = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
    os.close(descriptor)
    try:
        yield Path(scratch)
        Path(scratch).replace(path)
    finally:
        Path(scratch).unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


Stamps = tuple[tuple[Path, tuple[int, ...]], ...]


def file_stamp(path: Path) -> tuple[int, ...]:
    """ctime cannot be set back as mtime can, but on Windows it is the time of creation."""
    status = path.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns


def stamps_of(paths: Iterable[Path]) -> Stamps:
    return tuple((path, file_stamp(path)) for path in paths)


def check_unchanged(stamps: Stamps) -> None:
    """Replies are kept under a model's hash, so they must come from the files that were hashed."""
    for path, stamp in stamps:
        if not path.exists() or file_stamp(path) != stamp:
            raise RunError(f"{path} changed during the run. Run again once it stays as it is.")
