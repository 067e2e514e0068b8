"""What a localization file knows about a segment, beyond its text."""

from typing import Literal, NamedTuple

# "missing": the file has no translation yet. "extra": the source has no such key.
State = Literal["translated", "signed off", "missing", "extra"]
# "plain" declares that there are no placeholders. "unquoted" has braces and no ICU apostrophes.
Syntax = Literal["printf", "python-brace", "qt", "java", "icu", "unquoted", "fluent", "plain"]
# Stands in a text for an inline code, or for a placeholder.
GAP = "\ufffc"


class Code(NamedTuple):
    """An inline code of XLIFF or TMX. Both ends of a pair have the same `pair`."""

    kind: Literal["open", "close", "alone"]
    identifier: str
    pair: str
    # As the user knows it: its native text, where the file gives one.
    shown: str


class Inline(NamedTuple):
    """A segment's text with a GAP for each code, and the codes of its whole unit."""

    text: str
    codes: tuple[Code, ...] = ()


class Plural(NamedTuple):
    """The segment is one form of a plural."""

    # The source's forms, with the one for most counts last.
    sources: tuple[str, ...]
    # A form for one count alone may spell it out, as in "an hour".
    one_count: bool


class UnitFacts(NamedTuple):
    state: State = "translated"
    # None where the file declares nothing, and the checks must guess.
    syntax: Syntax | None = None
    plural: Plural | None = None
    # Of the source and of the translation.
    inline: tuple[Inline, Inline] | None = None
    max_length: int | None = None
