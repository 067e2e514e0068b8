"""The library: one folder a model, with a record of where it came from."""

import contextlib
import dataclasses
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from offline_eval.errors import InputError, RunError
from offline_eval.library.fingerprint import read_sha256
from offline_eval.storage import home

FORMAT = 1
RECORD_FILE = "record.json"


@dataclass(frozen=True)
class Record:
    name: str
    kind: str  # "gguf", "encoder" or "transcriber"
    repository: str | None
    revision: str | None
    licence: str | None
    quantization: str | None = None
    # Set where the weights were converted here, and can be converted again from the checkpoint.
    converted: bool = False
    sha256: dict[str, str] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return library_folder() / self.name

    @property
    def path(self) -> Path:
        """What gets loaded: a GGUF's first part, or the whole folder."""
        if self.kind != "gguf":
            return self.folder
        files = [name for name in self.sha256 if name.lower().endswith(".gguf")]
        return self.folder / min(files, key=lambda name: (is_projector_name(name), name))

    @property
    def projector(self) -> Path | None:
        return next((self.folder / name for name in self.sha256 if is_projector_name(name)), None)


def is_projector_name(file_name: str) -> bool:
    return "mmproj" in file_name.lower() and file_name.lower().endswith(".gguf")


def library_folder() -> Path:
    return home() / "models"


def read_record(name: str) -> Record | None:
    path = library_folder() / name / RECORD_FILE
    if not path.is_file():
        return None
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") > FORMAT:
            raise InputError(f"{path} comes from a later offline-eval. Upgrade to use this model.")
        # The folder's name wins, so that a model can be renamed by moving its folder.
        return Record(**fields | {"name": name})
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"Cannot read {path}. Delete its folder, and pull it again.") from None


def record_names() -> list[str]:
    folders = (path.parent.name for path in library_folder().glob(f"*/{RECORD_FILE}"))
    return sorted(name for name in folders if not name.startswith("."))


@contextlib.contextmanager
def staging() -> Iterator[Path]:
    """A hidden folder to build a model in, so that an interruption leaves no half model."""
    try:
        library_folder().mkdir(parents=True, exist_ok=True)
        clear_dead_staging()
        prefix = f".staging-{os.getpid()}-"
        with tempfile.TemporaryDirectory(dir=library_folder(), prefix=prefix) as scratch:
            folder = Path(scratch) / "model"
            folder.mkdir()
            yield folder
    except OSError as error:
        raise RunError(
            f"Cannot write the model to {library_folder()}: {error}. "
            "Free some space, or set OFFLINE_EVAL_HOME to another folder."
        ) from None


def install(staged: Path, record: Record) -> Record:
    shutil.rmtree(staged / ".cache", ignore_errors=True)  # the Hub client's own notes
    files = sorted(path for path in staged.rglob("*") if path.is_file())
    hashes = {path.relative_to(staged).as_posix(): read_sha256(path) for path in files}
    record = dataclasses.replace(record, sha256=hashes)
    (staged / RECORD_FILE).write_text(record_text(record), "utf-8")
    staged.rename(record.folder)
    return record


def record_text(record: Record) -> str:
    return json.dumps({"format": FORMAT, **dataclasses.asdict(record)}, indent=1)


def clear_dead_staging() -> None:
    """Free the room that a killed pull or install has left taken."""
    import psutil

    for folder in library_folder().glob(".staging-*-*"):
        owner = folder.name.split("-")[1]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
