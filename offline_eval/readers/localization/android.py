"""Android's strings.xml."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from offline_eval.readers.localization.units import (
    Document,
    Unit,
    notes_of,
    unescaped,
    with_comments,
)
from offline_eval.readers.localization.xml import XmlFile
from offline_eval.values.dataset import UnitFacts

_ESCAPE = re.compile(r'\\u([0-9a-fA-F]{4})|\\(.)|"')


def read_android(xml: XmlFile) -> Document:
    units: list[Unit] = []
    comments: list[str] = []
    for node in xml.root:
        if not isinstance(node.tag, str):
            comments.append(node.text)
            continue
        if node.get("translatable") != "false":
            units += _units(node, notes_of(comments[-1:]))
        comments = []
    return Document(
        units, annotate=functools.partial(with_comments, xml.text, start="<!--", end=" -->")
    )


def _units(node: Any, extra: tuple[tuple[str, str], ...]) -> Iterator[Unit]:
    name = node.get("name", "") + (f"@{node.get('product')}" if node.get("product") else "")
    facts = UnitFacts(syntax="plain" if node.get("formatted") == "false" else "unquoted")
    for index, item in enumerate([node] if node.tag == "string" else node.findall("item")):
        form = (name, item.get("quantity", "")) if node.tag == "plurals" else None
        key = name if item is node else f"{name}[{form[1] if form else index}]"
        markup = " ".join(_markup(item).split())
        if node.tag in ("string", "plurals", "string-array") and not markup.startswith("@"):
            yield Unit(key, "", _ESCAPE.sub(unescaped, markup), facts, extra, node.start_tag, form)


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
