"""Make a right interface string nearly right. These labels are synthetic."""

import random
import re
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from benchmarks.heads.published import String

_OPPOSITES = (
    "add/remove enable/disable enabled/disabled show/hide open/close start/stop first/last "
    "next/previous before/after minimum/maximum more/less greater/less least/most long/short "
    "large/small high/low true/false valid/invalid send/receive sent/received sender/receiver "
    "upload/download import/export accept/decline left/right top/bottom new/old always/never "
    "save/delete added/deleted create/delete copy/paste select/deselect light/dark on/off "
    "with/without positive/negative increase/decrease required/optional success/failure "
    "today/tomorrow day/month days/weeks hour/minute hours/minutes year/week file/folder "
    "files/folders all/some must/may and/or width/height username/password many/few "
    "allowed/forbidden public/private back/forward MB/GB KB/MB date/time"
)
_PHRASES = ("log in", "log out"), ("sign in", "sign out"), ("logged in", "logged out")
_SWAPS = [*(tuple(pair.split("/")) for pair in _OPPOSITES.split()), *_PHRASES]
_NEGATION = re.compile(r"(?i)(?<=can)not\b| not\b|(?<=\bdo)n't|(?<=\bdoes)n't|(?<=\bcan)'t")
_VERB = re.compile(r"\b(is|are|was|were|will|can|could|should|must|may)\b")


def most_alike(string: String, pool: Sequence[String]) -> String | None:
    """Another string of the project, whose translation is then nearly right for this one."""
    others = [
        each
        for each in pool
        if _stem(each.source) != _stem(string.source)
        and _stem(each.translation) != _stem(string.translation)
    ]
    source = string.source.casefold()
    return max(others, key=lambda each: fuzz.ratio(each.source.casefold(), source), default=None)


def changed_source(source: str, chance: random.Random) -> str | None:
    """It says something else, so that the published translation no longer fits."""
    changes = list(_changes(source, chance))
    return chance.choice(changes) if changes else None


def _changes(source: str, chance: random.Random) -> Iterator[str]:
    if _NEGATION.search(source):
        # Thrice, since a dropped "not" is rarer in the pool than a place to add one.
        yield from [_NEGATION.sub("", source, 1)] * 3
    elif _VERB.search(source):
        yield _VERB.sub(r"\1 not", source, 1).replace("can not", "cannot")
    for pair in _SWAPS:
        for word, opposite in (pair, pair[::-1]):
            found = re.search(rf"(?i)(?<![\w{{(%$])(?<!{{ ){word}(?![\w}})])", source)
            if found and opposite.casefold() not in source.casefold():
                spelled = opposite[0].upper() + opposite[1:] if found[0][0].isupper() else opposite
                yield source[: found.start()] + spelled + source[found.end() :]
    if number := re.search(r"(?<![\w%{=$-])\d+\b", source):
        other = int(number[0]) + chance.randint(1, 9)
        yield f"{source[: number.start()]}{other}{source[number.end() :]}"


def _stem(text: str) -> str:
    """Strings that differ in case, punctuation or a plural's s may share a translation."""
    return "".join(word.removesuffix("s") for word in re.findall(r"\w+", text.casefold()))
