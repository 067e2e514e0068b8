"""The text and the inline codes of an XLIFF or TMX segment."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from offline_eval.values.translations import GAP, Code, Inline

_DELETED = ("x-sdl-deleted", "x-sdl-feedback-deleted")
_OPENING = ("bpt", "bx", "sc")
_CLOSING = ("ept", "ex", "ec")


class _Protected(str):
    """Text that is not to be translated."""


def shown_text(element: Element | None, native: Mapping[str, str] | None = None) -> str:
    """A code stands as its native text, or else as a short tag with its ID."""
    return "".join(p.shown if isinstance(p, Code) else p for p in _parts(element, native or {}))


def inline_of(element: Element | None, native: Mapping[str, str]) -> Inline:
    parts = list(_parts(element, native))
    text = "".join(GAP if isinstance(part, Code | _Protected) else part for part in parts)
    return Inline(text.strip(), tuple(part for part in parts if isinstance(part, Code)))


def _parts(element: Element | None, native: Mapping[str, str]) -> Iterator[str | Code]:
    if element is not None:
        yield element.text or ""
        for child in element:
            yield from _child_parts(child, native)
            yield child.tail or ""


def _child_parts(tag: Element, native: Mapping[str, str]) -> Iterator[str | Code]:
    name = tag.get("id") or tag.get("startRef") or tag.get("x") or ""
    if tag.get("mtype") in _DELETED:
        return
    if tag.get("mtype") == "protected" or (tag.tag == "mrk" and tag.get("translate") == "no"):
        yield _Protected(shown_text(tag, native))
    elif tag.tag in ("mrk", "hi", "sub", "sm", "em"):
        yield from _parts(tag, native)
    elif tag.tag == "cp" and re.fullmatch("0*[0-9a-fA-F]{1,4}", tag.get("hex", "")):
        yield chr(int(tag.get("hex", ""), 16) or 0xFFFD)
    elif tag.tag in ("g", "pc"):
        opening = native.get(tag.get("dataRefStart", ""), f'<{tag.tag} id="{name}">')
        yield Code("open", name, name, opening)
        yield from _parts(tag, native)
        yield Code("close", name, name, native.get(tag.get("dataRefEnd", ""), f"</{tag.tag}>"))
    else:
        shown = shown_text(tag) or native.get(tag.get("dataRef", ""), f'<{tag.tag} id="{name}"/>')
        pair = tag.get("rid") or tag.get("i") or name
        if tag.tag in _OPENING + _CLOSING:
            yield Code("open" if tag.tag in _OPENING else "close", name or pair, pair, shown)
        else:
            yield Code("alone", name, pair, shown)
