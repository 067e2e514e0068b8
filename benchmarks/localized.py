"""lint on the published translations of open projects: what it flags, and what damage it finds."""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from offline_eval.checks.linter import Linter
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.test_set import TranslationFiles, read_by_language
from offline_eval.values.translations import Hypothesis

TUNING = ("gnome-calculator", "flutter-gallery", "orcid", "part-db")
HELD_OUT = ("symfony-validator", "localsend", "fossify-calculator", "monitorcontrol")
_PLACEHOLDER = re.compile(r"%(?:\d\$)?[sd@]|\{\{ \w+ \}\}|\{\w+\}")
_TAG = re.compile(r"</?[a-z]+>")


def translated(data: Path, projects: tuple[str, ...]) -> Iterator[tuple[Linter, Hypothesis]]:
    for project in projects:
        files = TranslationFiles(data=data / "localized" / project)
        for hypotheses, pair in read_by_language(files, None, ReadContext()):
            linter = Linter(pair, skip=["unfinished"])
            yield from (
                (linter, h) for h in hypotheses if h.translation and h.facts.state != "missing"
            )


def damaged(each: Hypothesis, chance: random.Random) -> Iterator[tuple[str, str]]:
    text = each.translation
    prose = _PLACEHOLDER.sub(lambda match: " " * len(match[0]), text)
    is_icu = "plural," in text
    if numbers := [
        m for m in re.finditer(r"(?<![=\w])\d+", prose) if m[0] in re.findall(r"\d+", each.source)
    ]:
        place = chance.randrange(*chance.choice(numbers).span())
        yield (
            "number",
            text[:place] + chance.choice("0123456789".replace(text[place], "")) + text[place + 1 :],
        )
    if found := [m for m in _PLACEHOLDER.finditer(text) if m[0] in each.source]:
        spelled_out = each.facts.plural and each.facts.plural.one_count
        kind = "plural form" if each.facts.plural or is_icu else "placeholder"
        # The last is in the form for most counts. A form for one count may do without.
        old = found[-1] if is_icu else chance.choice(found)
        broken = chance.choice(["", old[0][1:], old[0][:-1] + "x" + old[0][-1]])
        if not spelled_out:
            yield kind, text[: old.start()] + broken + text[old.end() :]
    if is_icu:
        yield "plural form", text.replace("other{", "others{")
    if tags := list(_TAG.finditer(text)):
        lost = chance.choice(tags)
        yield "code", text[: lost.start()] + text[lost.end() :]


def measure(data: Path, projects: tuple[str, ...]) -> tuple[int, list, dict[str, tuple[int, int]]]:
    """The units, those that are flagged, and for each damage how much of it is found."""
    units = list(translated(data, projects))
    flagged = []
    tried = Counter()
    found = Counter()
    chance = random.Random(0)
    for linter, each in units:
        if faults := linter.faults(each):
            flagged.append((each, faults))
            continue
        for kind, text in damaged(each, chance):
            facts = each.facts._replace(inline=None)
            tried[kind] += 1
            found[kind] += bool(linter.faults(replace(each, translation=text, facts=facts)))
    return len(units), flagged, {kind: (found[kind], tried[kind]) for kind in tried}


def main() -> None:
    for title, projects in (("tuning", TUNING), ("held out", HELD_OUT)):
        size, flagged, damage = measure(Path(sys.argv[1]), projects)
        checks = Counter(fault["check"] for _, faults in flagged for fault in faults)
        print(f"{title}: {len(flagged) / size:.2%} of {size:,} units flagged: {dict(checks)}")
        print("  damage found:", *(f"{kind} {a} of {b};" for kind, (a, b) in damage.items()))


if __name__ == "__main__":
    main()
