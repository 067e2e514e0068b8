"""What the `cache` commands do. Not part of the public API."""

import contextlib
import shutil
from pathlib import Path
from typing import Any

from offline_eval.bundle.wheels import built_wheels_folder
from offline_eval.engine.journal import Journal, journal_path
from offline_eval.errors import RunError
from offline_eval.library.records import library_folder
from offline_eval.outputs import records_folder
from offline_eval.storage import home
from offline_eval.text.words import counted

_DERIVED = {
    "verdicts": "what check-judge found",
    "hashes": "hashes of model files",
    "builds": "the features of llama.cpp's builds",
    "speeds": "models' measured speeds",
    "layers": "copies of the layers that a head reads",
}


def stored_here() -> list[dict[str, Any]]:
    rows = []
    if journal_path().is_file():
        with contextlib.closing(Journal(journal_path())) as journal:
            replies = f"replies and transcripts ({counted(journal.size(), 'row')}); no prompts"
        rows.append(_row(journal_path(), replies, private=True))
    rows += [_row(path, "a damaged cache, or its side file", private=True) for path in _aside()]
    rows += [_row(home() / name, holds) for name, holds in _DERIVED.items()]
    rows += [_row(records_folder(), "hashes of the files that were written, to protect changes")]
    rows += [_row(built_wheels_folder(), "llama.cpp, as built for bundles")]
    rows += [_row(library_folder(), "models")]
    return [row for row in rows if Path(row["path"]).exists()]


def clear_cache() -> int:
    """Remove all that came of the user's data. Returns the number of replies."""
    count = 0
    if journal_path().is_file():
        try:
            with contextlib.closing(Journal(journal_path())) as journal:
                count = journal.size()
                journal.clear()
        except RunError:  # SQLite needs room to delete, and the disk may be full
            for path in home().glob(f"{journal_path().name}*"):
                path.unlink()
    for path in _aside():
        path.unlink()
    for name in _DERIVED:
        shutil.rmtree(home() / name, ignore_errors=True)
    return count


def _aside() -> list[Path]:
    return sorted(home().glob(f"{journal_path().name}.damaged-*"))


def _row(path: Path, holds: str, private: bool = False) -> dict[str, Any]:
    size = sum(each.stat().st_size for each in [path, *path.rglob("*")] if each.is_file())
    return {"path": str(path), "size": size, "holds": holds, "can_hold_text": private}
