"""Short names: for files, that tell them apart, and for texts, by their hash."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path


def distinct_names(paths: Sequence[Path], names: Sequence[str]) -> list[str]:
    """Lengthen the names that clash, with the file's extension or with its folder."""
    distinct = list(names)
    for clash in {name for name in names if names.count(name) > 1}:
        indices = [index for index, name in enumerate(names) if name == clash]
        for longer in (
            [paths[index].name for index in indices],
            [f"{paths[index].absolute().parent.name}/{clash}" for index in indices],
            [f"{clash}#{number}" for number in range(1, len(indices) + 1)],
        ):
            if len(set(longer)) == len(indices):
                break
        for index, name in zip(indices, longer, strict=True):
            distinct[index] = name
    return distinct


def short_hash(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:8]
