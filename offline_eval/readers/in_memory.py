"""What a program holds in memory in place of a file: lists, iterables, and pandas' types."""

import os
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

from offline_eval.errors import InputError
from offline_eval.values.options import File


@dataclass(frozen=True)
class MemoryTable:
    """It passes for a file that is named after its argument."""

    name: str
    records: list[Any]

    def __fspath__(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name


def is_file(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def has_columns(given: object) -> bool:
    return isinstance(given, Mapping) or hasattr(given, "columns")


def listed(given: Any, argument: str) -> list[Any]:
    """A set has no order to go by."""
    if isinstance(given, bytes | Set) or has_columns(given) or not isinstance(given, Iterable):
        raise InputError(
            f"`{argument}` cannot be of type {type(given).__name__}. Give a file, or a list."
        )
    return list(given)


def as_table(given: Any, argument: str) -> File:
    if isinstance(given, str | os.PathLike):
        return given
    if not has_columns(given):
        rows = listed(given, argument)
    else:
        names = list(given if isinstance(given, Mapping) else given.columns)
        if len(set(names)) < len(names):
            raise InputError(f"`{argument}` has two columns of one name. Keep one of them.")
        columns = [given[name] for name in names]
        if any(map(is_file, columns)):
            raise InputError(f"`{argument}` looks like one row. Give a list of rows.")
        columns = [listed(column, argument) for column in columns]
        if len(set(map(len, columns))) > 1:
            raise InputError(f"The columns of `{argument}` differ in length. Fill them up.")
        rows = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    return MemoryTable(argument, list(map(_plain, rows)))


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' marks for a missing value
        return None
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if type(value) is tuple else value


def one_or_many(given: File | Iterable[File] | None, parameter: str) -> list[Any]:
    if given is None:
        return []
    if is_file(given):
        return [given]
    values = list(given) if isinstance(given, Set) else listed(given, parameter)
    for number, value in enumerate(values, 1):
        if not is_file(value):
            raise InputError(
                f"`{parameter}`, row {number}: this must be text, not {type(value).__name__}."
            )
    return values


def files_or_table(data: Any, parameter: str) -> list[File]:
    """Several files, or one table that a program holds."""
    if data is None or is_file(data):
        return one_or_many(data, parameter)
    rows = data if has_columns(data) else listed(data, parameter)
    if isinstance(rows, list) and all(map(is_file, rows)):
        return rows
    return [as_table(rows, parameter)]
