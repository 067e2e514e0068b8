"""Numbers and lists, as sentences and tables spell them."""

from collections.abc import Sequence

MISSING = "n/a"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listing(values: Sequence[object], most: int = 8) -> str:
    """The first few values, as in "a, b and c"."""
    words = list(map(str, values[:most]))
    if len(values) > most:
        words.append(f"{len(values) - most} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def number(value: float | None, form: str = ".2f") -> str:
    return MISSING if value is None else format(value, f"z{form}" if form[0] == "." else form)


def interval(bounds: Sequence[float] | None, form: str = ".2f") -> str:
    if bounds is None or bounds[0] == bounds[1]:
        return MISSING
    return " to ".join(number(bound, form) for bound in bounds)


def file_size(size: int) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
