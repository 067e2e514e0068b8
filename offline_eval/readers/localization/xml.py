"""Parse XML with no entity expansion and no outside resources, and keep each element's place."""

import re
from typing import NoReturn, cast
from xml.etree.ElementTree import Comment, Element, TreeBuilder
from xml.parsers import expat
from xml.sax.saxutils import escape

from offline_eval.errors import InputError, LimitError
from offline_eval.readers.localization.units import OUR_NOTE, Edit, edited
from offline_eval.readers.text import ReadContext, read_text
from offline_eval.values.options import File

MAX_DEPTH = 100
DECLARED = re.compile(rb"""\A\s*<\?xml[^>]*encoding=["']([\w.-]+)""")
_TAG = re.compile(r"""<(/?)((?:[\w.-]+:)?)[^\s/>]*(?:"[^"]*"|'[^']*'|[^"'>])*>""")
_ATTRIBUTE = re.compile(r"""\s+([\w:.-]+)\s*=\s*(?:"[^"]*"|'[^']*')""")


class Node(Element):
    """With where its start tag and its end tag begin in the file's text."""

    __slots__ = ("end_tag", "start_tag")
    start_tag: int
    end_tag: int


class XmlFile:
    """Names lose their prefixes: `xml:lang` is `lang`."""

    def __init__(self, path: File, context: ReadContext, comments: bool = False) -> None:
        self.text = read_text(path, context)
        # Where each comment starts that stands between the root's children.
        self.comments: list[int] = []
        self.root = _parse(self.text, path, comments, self.comments)

    def inside(self, node: Node) -> int:
        """Just after its start tag."""
        return self._tag(node.start_tag).end()

    def after(self, node: Node) -> int:
        opening = self._tag(node.start_tag)
        return opening.end() if opening[0].endswith("/>") else self._tag(node.end_tag).end()

    def element(self, beside: Node, name: str, content: str, attributes: str = "") -> str:
        """A new element, in the namespace of its neighbour."""
        name = self._tag(beside.start_tag)[2] + name
        return f"<{name}{attributes}>{content}</{name}>"

    def note(self, beside: Node, words: str) -> str:
        return self.element(beside, "note", escape(f"{OUR_NOTE} {words}"))

    def with_attributes(self, node: Node, **values: str | None) -> Edit:
        """None takes an attribute away."""
        tag = self._tag(node.start_tag)
        kept = _ATTRIBUTE.sub(lambda each: "" if each[1] in values else each[0], tag[0])
        added = "".join(f' {name}="{value}"' for name, value in values.items() if value)
        return *tag.span(), re.sub(r"\s*(/?>)$", rf"{added}\1", kept)

    def replacing_our_notes(self, edits: list[Edit]) -> str:
        for parent in self.root.iter():
            ours = [n for n in parent if n.tag == "note" and (n.text or "").startswith(OUR_NOTE)]
            # XLIFF 2 allows no empty list of notes.
            if parent.tag == "notes" and ours == list(parent):
                ours = [parent]
            for node in ours:
                assert isinstance(node, Node)
                edits.append((node.start_tag, self.after(node), ""))
        return edited(self.text, edits)

    def _tag(self, position: int) -> re.Match[str]:
        tag = _TAG.match(self.text, position)
        assert tag
        return tag


def _parse(text: str, path: File, comments: bool, comment_starts: list[int]) -> Element:
    parser = expat.ParserCreate("utf-8")
    builder = TreeBuilder(Node, comment_factory=Comment, insert_comments=comments)
    data = text.lstrip().encode(errors="replace")
    depth = 0
    # expat counts bytes, and edits need characters.
    bytes_done = 0
    characters_done = len(text) - len(text.lstrip())

    def position() -> int:
        nonlocal bytes_done, characters_done
        characters_done += len(data[bytes_done : parser.CurrentByteIndex].decode())
        bytes_done = parser.CurrentByteIndex
        return characters_done

    def refuse(cause: str, kind: type[InputError] = InputError) -> NoReturn:
        raise kind(f"{path}, line {parser.CurrentLineNumber}: {cause}. Export the file again.")

    def comment(words: str) -> None:
        if depth == 1:
            comment_starts.append(position())
        builder.comment(words)

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            refuse(f"elements are nested over {MAX_DEPTH} deep", LimitError)
        plain = {key.removeprefix("xml:"): value for key, value in attributes.items()}
        cast(Node, builder.start(name.rpartition(":")[2], plain)).start_tag = position()

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        cast(Node, builder.end(name.rpartition(":")[2])).end_tag = position()

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.CommentHandler = comment
    parser.EntityDeclHandler = lambda *_: refuse("it declares an entity, which is not expanded")
    parser.SkippedEntityHandler = lambda name, _: refuse(f"the entity &{name}; is not defined")
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        refuse(f"not well-formed XML ({expat.ErrorString(error.code)})")
    return builder.close()
