"""Tags and inline codes that a translation has lost, added or misplaced."""

import re
from collections import Counter
from collections.abc import Sequence

from offline_eval.values.translations import Code

TAG = re.compile(
    r"<(/?)([A-Za-z][\w:.-]*+|\d{1,3})((?:\s++[\w:.-]++\s*+=\s*+(?:\"[^\"<]*+\"|'[^'<]*+'|[^\s<>\"']++))*+)\s*+(/?)>"
)
_FIXED_ATTRIBUTE = re.compile(r"""\b(id|href|src)\s*=\s*["']?([^"'\s>]*)""")
# These are tags even alone. Any other lone word in angle brackets, as in <size>, is text.
_HTML = frozenset("a b br code div em h1 h2 h3 hr i img li ol p span strong sub sup u ul".split())


def tag_faults(source: str, translation: str, counted: bool, all_are_markup: bool) -> list[str]:
    """Without `counted`, as in a message with plural forms, a tag may come any number of times."""
    if "<" not in source and "<" not in translation:
        return []
    found = TAG.findall(source + translation)
    markup = _HTML | {name for closing, name, rest, alone in found if closing or rest or alone}
    if all_are_markup and not any(name not in markup for _, name, _, _ in TAG.findall(source)):
        markup |= {name for _, name, _, _ in found}
    wanted, given = (_tags(text, markup) for text in (source, translation))
    compared = [tags if counted else list(dict.fromkeys(tags)) for tags in (wanted, given)]
    if faults := lost_and_added(*compared):
        return faults
    return ["the tags are in a broken order"] if _nests(wanted) and not _nests(given) else []


def code_faults(wanted: Sequence[Code], given: Sequence[Code]) -> list[str]:
    """A code is known by its ID or, where a tool has numbered them anew, by its native text."""
    by_id = [Counter((code.kind, code.identifier) for code in codes) for codes in (wanted, given)]
    shown = {(code.kind, code.identifier): code.shown for code in (*given, *wanted)}
    lost = [shown[key] for key in (by_id[0] - by_id[1]).elements()]
    added = [shown[key] for key in (by_id[1] - by_id[0]).elements()]
    if faults := lost_and_added(lost, added):
        return faults
    return [f"{code} closes before it opens" for code in _premature(given) - _premature(wanted)]


def lost_and_added(wanted: Sequence[str], given: Sequence[str]) -> list[str]:
    lost = Counter(wanted) - Counter(given)
    added = Counter(given) - Counter(wanted)
    return [f"{each} is lost" for each in lost] + [f"{each} is added" for each in added]


def _premature(codes: Sequence[Code]) -> Counter[str]:
    openings = {code.pair: place for place, code in enumerate(codes) if code.kind == "open"}
    closings = [(place, code) for place, code in enumerate(codes) if code.kind == "close"]
    return Counter(code.shown for place, code in closings if place < openings.get(code.pair, 0))


def _tags(text: str, markup: frozenset[str]) -> list[str]:
    """With the attributes that are not translated."""
    tags = []
    for closing, name, rest, alone in TAG.findall(text):
        attributes = "".join(f" {key}={value}" for key, value in _FIXED_ATTRIBUTE.findall(rest))
        if name in markup or name.isdecimal():
            tags.append(f"<{closing}{name}{attributes}{'' if name == 'br' else alone}>")
    return tags


def _nests(tags: list[str]) -> bool:
    names = [tag.strip("</>").split()[0] for tag in tags]
    paired = {name for name, tag in zip(names, tags, strict=True) if tag.startswith("</")}
    opened: list[str] = []
    for name, tag in zip(names, tags, strict=True):
        if tag.startswith("</"):
            if not opened or opened.pop() != name:
                return False
        elif name in paired:
            opened.append(name)
    return not opened
