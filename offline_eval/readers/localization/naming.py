"""The places in a path where a language may be named: a folder, or a part of the file's name."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from offline_eval.readers.localization.locale_names import (
    Locale,
    is_android_folder,
    is_platform_folder,
    is_surely_language,
    locale_named,
)

_PART = re.compile(r"[^._-]+")
# As in zh_Hant_HK_formal.
_MOST_PARTS = 4


class Slot(NamedTuple):
    """The path is `root`, and then `before`, `written` and `after` with nothing between them."""

    root: Path
    before: str
    written: str
    after: str

    @property
    def is_folder(self) -> bool:
        return self.after.startswith("/")

    @property
    def is_platforms(self) -> bool:
        return self.is_folder and is_platform_folder(self.written)

    @property
    def locale(self) -> Locale | None:
        return locale_named(self.written)

    @property
    def is_sure(self) -> bool:
        # In app_pt_BR, BR is no Breton.
        may_be_code = self.written[:2].islower() or not self.before
        return may_be_code and is_surely_language(self.written)

    @property
    def table(self) -> str:
        """The path less its language and its ending. A file shares it with its translations."""
        if not self.is_folder:
            return (self.before[:-1] + self.after).rpartition(".")[0].lstrip("._-")
        if is_android_folder(self.written):
            return ""
        rest = Path(self.after[1:].removeprefix("LC_MESSAGES/"))
        # As in de/app.de.json.
        again = [each for each in name_slots(rest) if each.locale == self.locale and each.is_sure]
        return (rest.parent / (again[0].table if again else rest.stem)).as_posix()

    def path_for(self, written: str) -> Path:
        return self.root / f"{self.before}{written}{self.after}"


def folder_slots(path: Path, top: Path) -> Iterator[Slot]:
    """The nearest first, up to `top` itself."""
    after = f"/{path.name}"
    for folder in path.parents:
        if not folder.name:
            return
        yield Slot(folder.parent, "", folder.name, after)
        if folder == top:
            return
        after = f"/{folder.name}{after}"


def name_slots(path: Path) -> Iterator[Slot]:
    """The last first, and of those the longest."""
    name = path.name
    parts = list(_PART.finditer(path.stem))
    for last in reversed(range(len(parts))):
        for first in range(max(0, last + 1 - _MOST_PARTS), last + 1):
            start, end = parts[first].start(), parts[last].end()
            if "." not in name[start:end]:
                yield Slot(path.parent, name[:start], name[start:end], name[end:])


def language_of(path: Path, source: Path | None = None) -> str | None:
    """For a file on its own. A name that it shares with its `source` tells no language."""
    path = absolute(path)
    top = path.parents[1] if path.parent.name == "LC_MESSAGES" else path.parent
    folders = list(folder_slots(path, top))[-1:]
    if folders and folders[0].is_platforms:
        return (folders[0].locale or Locale("")).tag or None
    names = [] if source and source.name == path.name else list(name_slots(path))
    slots = [each for each in names if each.after.startswith(".")] + folders
    return next((each.locale.tag for each in slots if each.is_sure and each.locale), None)


def absolute(path: Path) -> Path:
    """Links are not followed: a link's own name tells its language."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def common_folder(paths: Iterable[Path]) -> Path:
    return Path(os.path.commonpath([absolute(p if p.is_dir() else p.parent) for p in paths]))


def name_under(path: Path, top: Path) -> str:
    return Path(os.path.relpath(path, top)).as_posix()
