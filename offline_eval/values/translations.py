"""Translations as readers hand them to methods, with what their files say of them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

# "missing": the file has no translation yet. "extra": the source has no such key. "fixed": it is
# no text to translate, such as a reference to another string.
State = Literal["translated", "signed off", "unfinished", "missing", "extra", "fixed"]
Syntax = Literal[
    # The dialects of printf. "printf" is any other, and "no-printf" declares that % is only text.
    "c",
    "python",
    "java-printf",
    "apple",
    "printf",
    "no-printf",
    "qt",
    # Braces. In "flutter" and "unquoted", an apostrophe is only text.
    "python-brace",
    "java",
    "icu",
    "flutter",
    "i18next",
    "fluent",
    "unquoted",
]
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
    # What the platform would refuse or misprint, where only the file as it is written shows it.
    faults: tuple[str, ...] = ()


_NO_FACTS = UnitFacts()


class Language(NamedTuple):
    name: str
    tag: str


class LanguagePair(NamedTuple):
    source: Language
    target: Language

    @property
    def tag(self) -> str:
        separator = ":" if "-" in self.source.tag + self.target.tag else "-"
        return self.source.tag + separator + self.target.tag


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """One system's translation of one segment."""

    system: str
    segment: int
    source: str
    translation: str
    reference: str | None = None
    domain: str | None = None
    # The user's own name for the segment, and their other columns.
    identifier: str | None = None
    extra: tuple[tuple[str, str], ...] = ()
    more_references: tuple[str, ...] = ()
    # What the file tells the translator about it.
    note: str | None = None
    facts: UnitFacts = _NO_FACTS
    # The name of the file that holds it, or should.
    file: str | None = None


def lacking(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """An empty stand-in for each segment that a system lacks, and a rival has.

    Two systems are rivals where most segments of the smaller are in both. Others are files of
    different parts of a project.
    """
    by_system: dict[str, dict[int, Hypothesis]] = {}
    for each in hypotheses:
        if each.facts.state != "extra":
            by_system.setdefault(each.system, {})[each.segment] = each
    absent = {}
    for (system, present), rival in itertools.product(by_system.items(), by_system.values()):
        if 2 * len(present.keys() & rival.keys()) > min(len(present), len(rival)):
            for number in sorted(rival.keys() - present.keys()):
                facts = UnitFacts("missing")
                file = next(iter(present.values())).file
                absent[system, number] = replace(
                    rival[number], system=system, translation="", facts=facts, file=file
                )
    return list(absent.values())
