"""Run every check on every translation."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from offline_eval.methods.lint.checks import Linter, Terms
from offline_eval.methods.lint.schema import CHECKS, Fault, FindingItem, Lint, LintRow, LintSettings
from offline_eval.results.result import Evaluation, short_hash
from offline_eval.values.dataset import Hypothesis, LanguagePair, lacking


class Part(NamedTuple):
    """The translations of one language pair, with its glossary."""

    hypotheses: list[Hypothesis]
    languages: LanguagePair | None
    terms: Terms | None


def lint(parts: Sequence[Part], skip: Sequence[str] = (), accepted: Collection[str] = ()) -> Lint:
    linters = [Linter(part.languages, part.terms, skip, accepted) for part in parts]
    items = []
    sources: list[str] = []
    systems: dict[str, None] = {}
    for part, linter in zip(parts, linters, strict=True):
        every = part.hypotheses + lacking(part.hypotheses)
        items += [_item(each, fault) for each in every for fault in linter.faults(each)]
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
        accept_hash=short_hash(*sorted(accepted)) if accepted else None,
        accepted=sum(linter.accepted_count for linter in linters),
    )
    return Evaluation("lint", settings, summary, items)


def _item(each: Hypothesis, fault: Fault) -> FindingItem:
    item: FindingItem = {
        "system": each.system,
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
