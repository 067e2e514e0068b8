"""Walk a project's folder once, and look beside it for the source of what was given."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from offline_eval.errors import InputError
from offline_eval.readers.localization.locale_names import (
    DEFAULT,
    is_platform_folder,
    is_surely_language,
    locale_named,
)
from offline_eval.readers.localization.naming import absolute

_NOT_SEARCHED = ("node_modules", "build", "venv", "site-packages", "Pods")
# As in de/pages/shop/cart.json.
_FOLDERS_UP = 3


class Found(NamedTuple):
    """All paths are absolute."""

    # Each with the highest folder that may name its language.
    files: dict[Path, Path]
    folders: set[Path]

    def add_folder(self, folder: Path, top: Path, leave_out: Path | None = None) -> list[Path]:
        """Returns the files, by their paths from `folder` as it is given."""
        files = []
        for path, is_folder in _walk(folder, leave_out, frozenset()):
            if is_folder:
                self.folders.add(absolute(path))
            else:
                self.files.setdefault(absolute(path), top)
                files.append(path)
        return files

    def add_beside(self, given: list[Path]) -> None:
        """Other languages' files, where a file or one language's folder was given."""
        for folder in dict.fromkeys(absolute(path).parent for path in given if not path.is_dir()):
            self._add_files(folder)
        for folder in dict.fromkeys(absolute(p if p.is_dir() else p.parent) for p in given):
            nearest = [folder, *folder.parents][:_FOLDERS_UP]
            if language := next((each for each in nearest if _is_language(each.name)), None):
                self._add_languages(language.parent, folder.relative_to(language))

    def _add_files(self, folder: Path) -> None:
        for path in filter(Path.is_file, folder.iterdir()):
            self.files.setdefault(path, folder)

    def _add_languages(self, root: Path, inside: Path) -> None:
        self._add_files(root)
        for language in sorted(root.iterdir()):
            if _is_language(language.name) and (language / inside).is_dir():
                files = self.add_folder(language / inside, language)
                self.files.update(dict.fromkeys(files, language))


def _is_language(name: str) -> bool:
    return is_platform_folder(name) or is_surely_language(name) or locale_named(name) == DEFAULT


def _walk(
    folder: Path, leave_out: Path | None, above: frozenset[Path]
) -> Iterator[tuple[Path, bool]]:
    real = folder.resolve()
    if real == leave_out or real in above:
        return
    yield folder, True
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}. Check its rights.") from None
    for name in names:
        path = folder / name
        if name.startswith(".") or name in _NOT_SEARCHED:
            continue
        if path.is_dir():
            yield from _walk(path, leave_out, above | {real})
        elif path.exists():
            yield path, False
        else:
            raise InputError(f"{path} is a link that leads nowhere. Mend it, or remove it.")
