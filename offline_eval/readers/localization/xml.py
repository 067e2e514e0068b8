"""Parse XML with no entity expansion and no outside resources."""

import dataclasses
import re
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from offline_eval.errors import InputError
from offline_eval.readers.text import File, ReadContext, read_bytes, read_text

MAX_DEPTH = 100
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)""")


def read_declared(path: File, declaration: re.Pattern[bytes], context: ReadContext) -> str:
    """The text of a file that names its own encoding. The user's word counts for more."""
    named = declaration.search(read_bytes(path)[:4000])
    if named and not context.encoding and not re.match(rb"(?i)utf|charset$", named[1]):
        context = dataclasses.replace(context, encoding=named[1].decode())
    return read_text(path, context)


def parse_xml(path: File, context: ReadContext) -> Element:
    """Names lose their prefixes: `xml:lang` is `lang`."""
    parser = expat.ParserCreate()
    builder = TreeBuilder()
    depth = 0

    def refuse(cause: str) -> NoReturn:
        raise InputError(
            f"{path}, line {parser.CurrentLineNumber}: {cause}. Export the file again."
        )

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_DEPTH:
            refuse(f"elements are nested over {MAX_DEPTH} deep")
        plain = {key.removeprefix("xml:"): value for key, value in attributes.items()}
        builder.start(name.rpartition(":")[2], plain)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(name.rpartition(":")[2])

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = lambda *_: refuse("it declares an entity, which is not expanded")
    parser.SkippedEntityHandler = lambda name, _: refuse(f"the entity &{name}; is not defined")
    try:
        parser.Parse(read_declared(path, _DECLARED, context).lstrip(), True)
    except expat.ExpatError as error:
        refuse(f"not well-formed XML ({expat.ErrorString(error.code)})")
    return builder.close()


def inline_text(element: Element | None) -> str:
    """A segment's text. A tag stands as its native code, or else as a short tag with its ID."""
    if element is None:
        return ""
    parts = [element.text or ""]
    for child in element:
        parts += [_inline_tag(child), child.tail or ""]
    return "".join(parts)


def _inline_tag(tag: Element) -> str:
    inner = inline_text(tag)
    named = tag.get("id") or tag.get("startRef") or tag.get("x") or ""
    if tag.tag in ("mrk", "hi", "sub", "sm", "em"):
        return "" if tag.get("mtype") == "x-sdl-deleted" else inner
    if tag.tag == "cp" and re.fullmatch("0*[0-9a-fA-F]{1,4}", tag.get("hex", "")):
        return chr(int(tag.get("hex", ""), 16) or 0xFFFD)
    if tag.tag in ("g", "pc"):
        return f'<{tag.tag} id="{named}">{inner}</{tag.tag}>'
    return inner or f'<{tag.tag} id="{named}"/>'
