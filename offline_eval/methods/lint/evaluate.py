"""Run every check on every translation."""

from collections import Counter
from collections.abc import Mapping, Sequence

from offline_eval.methods.lint.markup import is_icu, placeholder_faults, prose, tag_faults
from offline_eval.methods.lint.numbers import number_faults
from offline_eval.methods.lint.schema import CHECKS, Fault, FindingItem, Lint, LintRow, LintSettings
from offline_eval.methods.lint.wording import Glossary, untranslated_part
from offline_eval.results.result import Evaluation, short_hash
from offline_eval.text.repetition import looping_part
from offline_eval.values.dataset import Hypothesis, LanguagePair

Terms = Mapping[str, Sequence[str]]


class Linter:
    def __init__(self, languages: LanguagePair | None, terms: Terms | None) -> None:
        self._glossary = Glossary(terms) if terms else None
        # From British to American English, most text stays as it is.
        codes = {side.tag.partition("-")[0] for side in languages or ()}
        self._same_language = len(codes) == 1 and codes != {"und"}
        self.checks = [check for check in CHECKS if terms or check != "glossary"]

    def faults(self, each: Hypothesis) -> list[Fault]:
        if not each.translation:
            return [Fault(check="empty", detail="the translation is empty")]
        source = prose(each.source)
        translation = prose(each.translation)
        placeholders = placeholder_faults(each.source, each.translation)
        numbers = number_faults(source, translation)
        if each.other_form:  # "one file" may be "%d Datei"
            placeholders = placeholders and placeholder_faults(each.other_form, each.translation)
        if each.one_count and len(placeholders) == 1 and placeholders[0].endswith(" is lost"):
            placeholders = []
        references = [prose(text) for text in (each.reference, *each.more_references) if text]
        left = None if self._same_language else untranslated_part(source, translation, references)
        loop = None if is_icu(each.source) else looping_part(translation)
        details = {
            "number": numbers,
            "tag": tag_faults(each.source, each.translation),
            "placeholder": placeholders,
            "untranslated": [f"left as it was: {left}"] if left else [],
            "glossary": self._glossary.faults(source, translation) if self._glossary else [],
            "repetition": [f"it repeats: {loop}"] if loop and not looping_part(source) else [],
        }
        return [
            Fault(check=check, detail="; ".join(found)) for check, found in details.items() if found
        ]


def lint(
    hypotheses: Sequence[Hypothesis], languages: LanguagePair | None, terms: Terms | None
) -> Lint:
    linter = Linter(languages, terms)
    items = [_item(each, fault) for each in hypotheses for fault in linter.faults(each)]
    counts = Counter((item["system"], item["check"]) for item in items)
    summary = [
        LintRow(system=system, check=check, count=counts[system, check])
        for system in dict.fromkeys(each.system for each in hypotheses)
        for check in linter.checks
    ]
    sources = {each.segment: each.source for each in hypotheses}
    settings = LintSettings(
        pair=languages.tag if languages else None,
        segments=len(sources),
        data_hash=short_hash(*sources.values()),
        glossary_hash=short_hash(repr(terms)) if terms else None,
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
