"""Android's string resources, as aapt2 reads them."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from offline_eval.readers.localization.units import (
    OUR_NOTE,
    Document,
    Unit,
    notes_of,
    unescaped,
    with_comments,
)
from offline_eval.readers.localization.xml import XmlFile
from offline_eval.values.translations import UnitFacts

_ESCAPE = re.compile(r'\\u([0-9a-fA-F]{4})|\\(.)|"')
_REFERENCE = re.compile(
    r"@(?:null|empty)|@[*+]?(?:[\w.]+:)?\w+/[\w.]+|\?(?:[\w.]+:)?[\w./]+", re.ASCII
)
_SPECIAL = re.compile(r"""\\u[0-9a-fA-F]{4}|\\.|["']""", re.DOTALL)
_SUBSTITUTION = re.compile(r"%(?:[%n]|(?P<position>\d+\$)?[-#+ ,(<\d]*+(?P<letter>.))", re.DOTALL)
# With one of these, aapt2 takes the text for a date's format.
_OF_DATES = "DFKMWZkmwyz"
# Stands between the parts of a text that a styling tag divides.
_SPAN = "\0"


def read_android(xml: XmlFile, is_compiled: bool) -> Document:
    """`is_compiled` is false for other tools' files of this form, which aapt2 never sees."""
    units: list[Unit] = []
    comments: list[str] = []
    for node in xml.root:
        if not isinstance(node.tag, str):
            comments += [] if node.text.strip().startswith(OUR_NOTE) else [node.text]
            continue
        if node.get("translatable") != "false":
            units += _units(node, notes_of(comments[-1:]), is_compiled)
        comments = []
    annotate = functools.partial(with_comments, xml.text, xml.comments, start="<!--", end=" -->")
    return Document(units, xml.root.get("tools:locale"), annotate=annotate)


def lost_protected(original: Unit, translation: Unit, *_: object) -> list[str]:
    """What xliff:g marks is not to be translated."""
    return [f"{text} is lost" for text in original.parsed or () if text not in translation.target]


def _units(node: Any, extra: tuple[tuple[str, str], ...], is_compiled: bool) -> Iterator[Unit]:
    is_string = node.tag == "string" or (node.tag, node.get("type")) == ("item", "string")
    if not is_string and node.tag not in ("plurals", "string-array"):
        return
    name = node.get("name", "") + (f"@{node.get('product')}" if node.get("product") else "")
    for index, item in enumerate([node] if is_string else node.findall("item")):
        form = (name, item.get("quantity", "")) if node.tag == "plurals" else None
        key = name if is_string else f"{name}[{form[1] if form else index}]"
        markup = " ".join(_markup(item).split())
        faults = (
            _faults(item, is_string and node.get("formatted") != "false") if is_compiled else []
        )
        facts = UnitFacts("fixed" if _REFERENCE.fullmatch(markup) else "translated")
        facts = facts._replace(faults=tuple(dict.fromkeys(faults)))
        marked = [_ESCAPE.sub(unescaped, " ".join(_markup(g).split())) for g in item.iter("g")]
        protected = [text for text in marked if "%" not in text and any(map(str.isalpha, text))]
        text = _ESCAPE.sub(unescaped, markup)
        yield Unit(key, "", text, facts, extra, node.start_tag, form, protected)


def _markup(node: Any) -> str:
    parts = [node.text or ""]
    for child in node:
        if child.tag == "g":  # xliff:g only marks what is not to be translated
            parts.append(_markup(child))
        elif isinstance(child.tag, str):
            attributes = "".join(f' {name}=\\"{value}\\"' for name, value in child.items())
            parts.append(f"<{child.tag}{attributes}>{_markup(child)}</{child.tag}>")
        parts.append(child.tail or "")
    return "".join(parts)


def _written(node: Any) -> str:
    parts = [node.text or ""]
    for child in node:
        if child.tag == "g":
            parts.append(_written(child))
        elif isinstance(child.tag, str):
            parts += [_SPAN, _written(child), _SPAN]
        parts.append(child.tail or "")
    return "".join(parts)


def _faults(item: Any, is_formatted: bool) -> Iterator[str]:
    text = _written(item).strip()
    for part in text.split(_SPAN):
        is_quoted = False
        for special in _SPECIAL.findall(part):
            if special == '"':
                is_quoted = not is_quoted
            elif special == "'" and not is_quoted:
                yield "an apostrophe has no backslash, so the app does not build"
            elif special == "\\u":
                yield "a \\u escape is broken, so the app does not build"
    # Around a whole text, an apostrophe or blanks, and in markup, quotes do no harm.
    bare = re.sub(r"""\\.|^"|"$|"[^"]*'[^"]*"|"\s+"|<[^<>]*>""", "", text, flags=re.DOTALL)
    if '"' in bare or (text.replace('\\"', "").count('"') == 1):
        yield "a quotation mark has no backslash, so Android drops it"
    if is_formatted and _SPAN not in text and _needs_positions(text):
        yield "several placeholders have no positions, as in %1$s"


def _needs_positions(text: str) -> bool:
    found = [match for match in _SUBSTITUTION.finditer(text) if match["letter"]]
    if any(match["letter"] in _OF_DATES for match in found):
        return False
    return len(found) > 1 and not all(match["position"] for match in found)
