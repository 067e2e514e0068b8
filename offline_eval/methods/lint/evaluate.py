"""Run every check on every translation, and say what was found in each system."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, NotRequired, TypedDict

from offline_eval.checks.accepted import Accepted
from offline_eval.checks.linter import CHECKS, Fault, Linter, Terms, by_check
from offline_eval.results.method import Grounds, Method
from offline_eval.results.notice import caveat, warning
from offline_eval.results.privacy import ColumnName, FileName, Public, SystemName, Text
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings, setting
from offline_eval.stats.grouping import grouped
from offline_eval.text.names import short_hash
from offline_eval.text.words import counted, listing
from offline_eval.values.translations import Hypothesis, LanguagePair, lacking


@dataclass(frozen=True, kw_only=True)
class LintSettings(Settings):
    title = "lint"

    pair: Public | None = setting("lang")
    segments: int = setting("data")
    data_hash: Public = setting("data")
    glossary_hash: Public | None = setting("glossary")
    skip: list[Public] = setting("skip", [])
    accept_hash: Public | None = setting("accept", None)
    # How many findings a person has accepted.
    accepted: int = 0


class LintRow(TypedDict):
    system: SystemName
    check: Public
    count: int


class FindingItem(Fault):
    system: SystemName
    # None for texts that came in no file, or languages that are not stated.
    file: FileName | None
    languages: Public | None
    segment: int
    id: Text
    source: Text
    translation: Text
    extra: NotRequired[dict[ColumnName, Text]]


Lint = Result[LintSettings, LintRow, FindingItem]


class Part(NamedTuple):
    """The translations of one language pair, with its glossary."""

    hypotheses: list[Hypothesis]
    languages: LanguagePair | None
    terms: Terms | None


def lint(parts: Sequence[Part], skip: Sequence[str], accepted: Accepted) -> Lint:
    linters = [Linter(part.languages, part.terms, skip, accepted) for part in parts]
    items = []
    sources: list[str] = []
    systems: dict[str, None] = {}
    for part, linter in zip(parts, linters, strict=True):
        every = part.hypotheses + lacking(part.hypotheses)
        items += [_item(h, fault, part.languages) for h in every for fault in linter.faults(h)]
        sources += {each.segment: each.source for each in part.hypotheses}.values()
        systems |= dict.fromkeys(each.system for each in part.hypotheses)
    counts = Counter((item["system"], item["check"]) for item in items)
    checks = [check for check in CHECKS if any(check in linter.checks for linter in linters)]
    summary = [
        LintRow(system=system, check=check, count=counts[system, check])
        for system in systems
        for check in checks
    ]
    glossaries = [repr(part.terms) for part in parts if part.terms]
    settings = LintSettings(
        pair="+".join(part.languages.tag for part in parts if part.languages) or None,
        segments=len(sources),
        data_hash=short_hash(*sources),
        glossary_hash=short_hash(*glossaries) if glossaries else None,
        skip=sorted(set(skip)),
        accept_hash=accepted.hash,
        accepted=sum(linter.accepted_count for linter in linters),
    )
    return Result("lint", settings, summary, items)


def _item(each: Hypothesis, fault: Fault, languages: LanguagePair | None) -> FindingItem:
    item: FindingItem = {
        "system": each.system,
        "file": each.file,
        "languages": languages.tag if languages else None,
        "segment": each.segment,
        "id": each.identifier,
        "check": fault["check"],
        "detail": fault["detail"],
        "source": each.source,
        "translation": each.translation,
    }
    if each.extra:
        item["extra"] = dict(each.extra)
    return item


def tally(counts: Mapping[str, int]) -> str:
    """As in "3 findings (2 number, 1 tag)"."""
    return f"{counted(sum(counts.values()), 'finding')} ({by_check(counts)})"


def conclusions(result: Lint) -> list[str]:
    systems = grouped(result.summary, lambda row: row["system"])
    counts = {name: {row["check"]: row["count"] for row in rows} for name, rows in systems.items()}
    faulty = sorted(
        (name for name in counts if any(counts[name].values())),
        key=lambda name: -sum(counts[name].values()),
    )
    segments = counted(result.settings.segments, "segment")
    if faulty:
        found = [f"{name} has {tally(counts[name])}" for name in faulty]
        sentences = [f"In {segments}, {listing(found, 5)}."]
    else:
        # Here a reader could take silence for a right translation.
        sentences = [f"No findings in {segments}. These checks do not look at meaning."]
    if faulty and (clean := [name for name in counts if name not in faulty]):
        sentences.append(f"No findings in {listing(clean)}.")
    if result.settings.accepted:
        sentences.append(
            f"That leaves out {counted(result.settings.accepted, 'accepted finding')}."
        )
    return [" ".join(sentences)]


def gate(result: Lint) -> Grounds:
    found = len(result.items)
    text = f"The checks gave {counted(found, 'finding')}."
    return Grounds([caveat(text, count=found)] if found else [], warning(text, count=found))


METHOD = Method(LintSettings, (LintRow, FindingItem), conclusions, gate=gate)
