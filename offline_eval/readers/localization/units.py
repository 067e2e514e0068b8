"""What one bilingual file holds."""

from typing import NamedTuple


class Unit(NamedTuple):
    identifier: str | None
    source: str
    target: str
    extra: tuple[tuple[str, str], ...] = ()
    other_form: str | None = None
    one_count: bool = False


class Bilingual(NamedTuple):
    units: list[Unit]
    source_language: str | None
    target_language: str | None
