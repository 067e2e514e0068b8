"""The dialects of printf. Each takes other letters, and stumbles over other things."""

import re

from offline_eval.checks.syntax.fields import Field, broken

_PARTS = (
    r"%(?:(?P<position>\d{{1,4}})\$|{name})?(?P<flags>[{flags}]*+)(?P<width>\d++|{star})?"
    r"(?:\.(?P<precision>{star}|\d*+))?(?P<size>{sizes})?(?P<letter>{letters})|%"
)
_NEVER = "(?!)"
_STAR = r"\*(?:\d\$)?"
_SIZES = "hh?|ll?|[zjtLq]"
_C = re.compile(
    _PARTS.format(
        name=_NEVER,
        flags="-+ #0'I",
        star=_STAR,
        sizes=_SIZES,
        letters=r"[diouxXeEfFgGaAcCsSpnm@%]|<PRI\w+>",
    )
)
_PYTHON = re.compile(
    _PARTS.format(
        name=r"\((?P<name>[^()]*+)\)",
        flags="-+ #0",
        star=r"\*",
        sizes="[hlL]",
        letters="[diouxXeEfFgGcrsa%]",
    )
)
# In these three a blank is no flag: "5% off" is far likelier than a padded number.
_JAVA = re.compile(
    _PARTS.format(
        name=_NEVER,
        flags="-+#0,(<",
        star=_NEVER,
        sizes=_NEVER,
        letters="[tT][HIklMSLNpzZsQBbhAaCYyjmdeRTrDFc]|[bBhHsScCdoxXeEfgGaAn%]",
    )
)
_APPLE = re.compile(
    _PARTS.format(
        name=_NEVER,
        flags="-+#0'",
        star=_STAR,
        sizes=_SIZES,
        letters=r"(?<=#)@\w+@|[@dDiuUoOxXeEfFgGaAcCsSp%]",
    )
)
_ANY = re.compile(
    _PARTS.format(
        name=r"\((?P<name>[\w.]+)\)",
        flags="-+#0,'I",
        star=_STAR,
        sizes=_SIZES,
        letters="[sSdiuoxXfFeEgGcpr@%]",
    )
)
_FLOATS = dict.fromkeys("fFeEgGaA", "f")
_C_KINDS = _FLOATS | {"i": "d", "X": "x"}
_KINDS = _FLOATS | dict.fromkeys("iuDU", "d") | {"X": "x"}
_PYTHON_KINDS = _KINDS | dict.fromkeys("ra", "s")
# The flags that Java takes for each letter. Any other takes only "-".
_JAVA_FLAGS = {"d": "+0,(", "f": "+0,(#", "g": "+0,(", "e": "+0(#", "a": "+0#"}
_JAVA_FLAGS |= {"x": "0#", "o": "0#"}
_LONE = broken("a lone %")
_MIXED = broken("a mix of numbered and unnumbered values")


def c_fields(text: str) -> list[Field]:
    """As `msgfmt -c` reads a c-format."""
    values = _Values()
    for match in _C.finditer(text):
        letter = match["letter"]
        if letter is None:
            values.fields.append(_LONE)
        elif letter not in ("%", "m"):
            kind = _C_KINDS.get(letter, letter)
            size = match["size"] or ""
            values.add(match, kind if (size, kind) == ("l", "f") else size + kind)
    has_gap = bool(values.positions) and max(values.positions) > len(values.positions)
    gap = [broken("a gap among the numbered values")] if has_gap else []
    return values.fields + values.mixed() + gap


def python_fields(text: str) -> list[Field]:
    values = _Values()
    for match in _PYTHON.finditer(text):
        letter = match["letter"]
        if letter is None:
            values.fields.append(_LONE)
        elif match["position"] or (letter == "%" and match[0] != "%%"):
            values.fields.append(broken(f"{match[0]}, which Python does not know,"))
        elif letter != "%":
            values.add(match, _PYTHON_KINDS.get(letter, letter))
    return values.fields + values.mixed()


def java_fields(text: str) -> list[Field]:
    """As java.util.Formatter reads it, and so Android."""
    values = _Values()
    for match in _JAVA.finditer(text):
        letter = match["letter"]
        if letter is None:
            values.fields.append(_LONE)
        elif not _java_takes(match) or ("<" in match["flags"] and not values.positions):
            values.fields.append(broken(f"{match[0]}, which Java refuses,"))
        elif letter not in ("%", "n"):
            values.add(match, _KINDS.get(letter, letter))
    return values.fields


def apple_fields(text: str) -> list[Field]:
    values = _Values()
    for match in _APPLE.finditer(text):
        letter = match["letter"]
        if letter is None:
            values.fields.append(_LONE)
        elif letter != "%":
            values.add(match, _KINDS.get(letter, letter))
    return values.fields


def any_fields(text: str) -> list[Field]:
    """Where the dialect is not known, only what holds in all of them."""
    values = _Values()
    for match in _ANY.finditer(text):
        letter = match["letter"]
        if letter is None:
            values.fields.append(_LONE)
        elif letter != "%":
            values.add(match, "s" if letter == "@" else _PYTHON_KINDS.get(letter, letter))
    return values.fields + values.mixed()


def as_java_prints(given: list[Field], wanted: list[Field]) -> list[Field]:
    """Java's %s prints a whole number as %d does."""
    numbers = {each.key.removesuffix("d") + "s": each for each in wanted if each.is_count}
    texts = {each.key for each in wanted}
    return [each if each.key in texts else numbers.get(each.key, each) for each in given]


class _Values:
    """It follows which value each placeholder takes, so that "%s %d" may become "%2$d %1$s"."""

    def __init__(self) -> None:
        self.fields: list[Field] = []
        self.positions: set[int] = set()
        self._unnumbered = 0
        self._last = 0
        self._has_numbered = False

    def add(self, match: re.Match[str], kind: str) -> None:
        for star in re.finditer(r"\*(\d)?", match[0]):
            self.fields.append(Field(f"{self._position(star[1])} *", f"the * of {match[0]}"))
        # It cuts a text short, or rounds a number.
        is_shaped = match["precision"] is not None and kind[-1] in "sf"
        shape = f".{match['precision'].lstrip('0')}" if is_shaped else ""
        spelled = match[0]
        if name := match.groupdict().get("name"):
            self._has_numbered = True
            place = f"({name})"
        elif "<" in match["flags"]:
            place = str(self._last)
        else:
            place = str(self._position(match["position"]))
            spelled += "" if match["position"] else f" (value {place})"
        self.fields.append(Field(f"{place} {shape}{kind}", spelled, kind[-1] in "du"))

    def mixed(self) -> list[Field]:
        return [_MIXED] if self._has_numbered and self._unnumbered else []

    def _position(self, stated: str | None) -> int:
        if stated:
            self._has_numbered = True
        else:
            self._unnumbered += 1
        self._last = int(stated) if stated else self._unnumbered
        self.positions.add(self._last)
        return self._last


def _java_takes(match: re.Match[str]) -> bool:
    letter = match["letter"][0].lower()
    flags = match["flags"].replace("<", "")
    if letter == "n":
        return match[0] == "%n"
    if len(set(flags)) < len(flags) or set(flags) - {"-", *_JAVA_FLAGS.get(letter, "")}:
        return False
    pads = {"-", "0"} & set(flags)
    if len(pads) > 1 or (pads and not match["width"]):
        return False
    return match["precision"] is None or (bool(match["precision"]) and letter in "sbhfega")
