"""Hash model files, and remember the answer for as long as the files stay the same."""

import contextlib
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from offline_eval.storage import file_stamp, home, write_whole


def sha256(path: Path) -> str:
    identity = list(file_stamp(path))
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:32]
    note = home() / "hashes" / f"{name}.json"
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        remembered = json.loads(note.read_bytes())
        if remembered["identity"] == identity:
            return str(remembered["sha256"])
    digest = read_sha256(path)
    with contextlib.suppress(OSError):  # a read-only home only costs time
        note.parent.mkdir(parents=True, exist_ok=True)
        write_whole(note, json.dumps({"identity": identity, "sha256": digest}))
    return digest


def read_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def joint_sha256(paths: Sequence[Path]) -> str:
    """One file's own hash, or the hash of several files' hashes."""
    digests = [sha256(path) for path in paths]
    return (
        digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    )
