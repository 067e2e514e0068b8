"""Every check, on one translation."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import TypedDict

from offline_eval.checks.accepted import Accepted
from offline_eval.checks.numbers import number_faults
from offline_eval.checks.syntax.icu import icu_faults, icu_words, is_icu, is_valid_icu
from offline_eval.checks.syntax.placeholders import placeholder_faults, without_placeholders
from offline_eval.checks.tags import TAG, code_faults, lost_and_added, tag_faults
from offline_eval.checks.terms import Glossary
from offline_eval.checks.untranslated import untranslated_part
from offline_eval.results.privacy import Public, Text
from offline_eval.text.locales import base_language, needed_categories
from offline_eval.text.repetition import looping_part
from offline_eval.values.options import check_among
from offline_eval.values.translations import GAP, Hypothesis, LanguagePair

Terms = Mapping[str, Sequence[str]]
_LINK = re.compile(
    r"(?:https?://|www\.)(?=\w)[!#-&*-;=?-Z_a-z~]++|(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++\.[\w.-]++",
    re.ASCII,
)
# Translators are meant to adapt these.
_SAMPLE_ADDRESS = re.compile(r"@example\.(?:com|org|net)$")
_INTRODUCES_SAMPLE = re.compile(r"(?i)for example|e\.g\.")
# A list of keywords or aliases, which keeps the source's words, and may repeat its own.
_KEYWORDS = re.compile(r"[^\W\d_][,;][^\W\d_]")
# Vue's way to show another key's text.
_LINKED_MESSAGE = re.compile(r"@(?:\.\w+)?:[\w.]+")
_FLUENT_SYNTAX = re.compile(r"\{[^{}]*?(?:->|\})|\*?\[[\w.]+\]|\}")

CHECKS = (
    *("number", "tag", "placeholder", "untranslated", "glossary", "empty", "repetition"),
    *("missing", "extra", "unit", "link", "length", "unfinished"),
)


class Fault(TypedDict):
    check: Public
    detail: Text


class Linter:
    def __init__(
        self,
        languages: LanguagePair | None,
        terms: Terms | None = None,
        skip: Collection[str] = (),
        accepted: Accepted | None = None,
    ) -> None:
        for check in skip:
            check_among(CHECKS, check, "skip")
        self.checks = [
            check for check in CHECKS if check not in skip and (terms or check != "glossary")
        ]
        self._accepted = accepted or Accepted()
        self.accepted_count = 0
        self._tags = (languages.source.tag, languages.target.tag) if languages else (None, None)
        source, target = (base_language(tag or "und") for tag in self._tags)
        self._glossary = Glossary(terms, source in ("en", "und")) if terms else None
        # From British to American English, most text stays as it is.
        self._same_language = source == target and target != "und"

    def faults(self, hypothesis: Hypothesis) -> list[Fault]:
        faults = []
        for check, details in self._details(hypothesis).items():
            if not details or check not in self.checks:
                continue
            if not self.accepts(check, hypothesis):
                faults.append(Fault(check=check, detail="; ".join(details)))
        return faults

    def accepts(self, check: str, hypothesis: Hypothesis) -> bool:
        """Whether a person has accepted this finding. It is then counted."""
        is_accepted = self._accepted.holds(check, hypothesis, self._tags[1])
        self.accepted_count += is_accepted
        return is_accepted

    def _details(self, hypothesis: Hypothesis) -> dict[str, list[str]]:
        facts = hypothesis.facts
        source = facts.inline[0].text if facts.inline else hypothesis.source
        translation = facts.inline[1].text if facts.inline else hypothesis.translation
        if facts.state == "missing" and hypothesis.translation:
            return {"missing": ["it is still to be translated"]}
        if facts.state == "missing":
            return {"missing": ["the file has no such unit"]}
        if facts.state == "extra":
            return {"extra": ["the source has no such key"]}
        if not hypothesis.translation:
            return {"empty": ["the translation is empty"] if source.strip(f"{GAP} ") else []}
        is_branching = is_icu(source) or is_icu(translation) or facts.syntax == "fluent"
        has_forms = is_branching or "|" in source
        is_list = bool(_KEYWORDS.search(source))
        source_words = _prose(source, facts.syntax)
        target_words = _prose(translation, facts.syntax)
        details = {}
        details["number"], details["unit"] = number_faults(source_words, target_words, self._tags)
        details["tag"] = tag_faults(source, translation, not has_forms, facts.syntax == "icu")
        if facts.inline:
            details["tag"] += code_faults(facts.inline[0].codes, facts.inline[1].codes)
        details["placeholder"] = [
            *facts.faults,
            *self._placeholders(source, translation, hypothesis),
        ]
        details["link"] = _link_faults(source, translation)
        length = len(translation.replace(GAP, ""))
        if facts.max_length and length > facts.max_length:
            details["length"] = [f"{length} characters, over the limit of {facts.max_length}"]
        if not is_list:
            details["untranslated"] = self._untranslated(source_words, target_words, hypothesis)
        if self._glossary:
            details["glossary"] = self._glossary.faults(source_words, target_words)
        loop = None if has_forms or is_list else looping_part(target_words)
        if loop and not looping_part(source_words):
            details["repetition"] = [f"it repeats: {loop}"]
        if facts.state == "unfinished":
            details["unfinished"] = ["its file says that it is not finished"]
        return details

    def _placeholders(self, source: str, translation: str, hypothesis: Hypothesis) -> list[str]:
        facts = hypothesis.facts
        if facts.syntax == "fluent":  # its reader has compared the parsed messages
            return []
        quoting = facts.syntax in (None, "icu", "java")
        is_all_icu = facts.syntax in ("icu", "flutter") and is_valid_icu(source, quoting)
        if is_icu(source) or is_icu(translation) or (is_all_icu and "%" not in source):
            return icu_faults(source, translation, self._tags[1], quoting)
        if is_all_icu and (faults := icu_faults(source, translation, self._tags[1], quoting)):
            return faults
        if facts.plural:
            return placeholder_faults(
                facts.plural.sources, translation, facts.syntax, facts.plural.one_count
            )
        if "|" not in source or "|" not in translation:
            return placeholder_faults([source], translation, facts.syntax)
        # Symfony and Vue write a plural's forms with bars between them.
        sources = source.split("|")
        forms = translation.split("|")
        usual_words = len(_prose(forms[-1]).split())
        has_zero = "zero" in needed_categories(self._tags[1])
        faults = []
        for place, form in enumerate(forms):
            # The first form is for one, and may have a word for its count, or for none at all.
            spells_count = place == 0 and (has_zero or len(_prose(form).split()) >= usual_words)
            # It may follow any form of the source.
            by_source = [
                placeholder_faults([each], form, facts.syntax, spells_count) for each in sources
            ]
            fewest = min(by_source, key=len)
            faults += fewest
        return list(dict.fromkeys(faults + placeholder_faults([source], translation, facts.syntax)))

    def _untranslated(self, source: str, translation: str, hypothesis: Hypothesis) -> list[str]:
        if self._same_language or hypothesis.facts.state == "signed off":
            return []
        references = [
            _prose(text) for text in (hypothesis.reference, *hypothesis.more_references) if text
        ]
        left = untranslated_part(source, translation, references, self._tags[1])
        return [f"left as it was: {left}"] if left else []


def has_words(text: str, syntax: str | None = None) -> bool:
    """False for text such as "%d:%d", in which there is nothing to translate."""
    return any(map(str.isalpha, _prose(_LINKED_MESSAGE.sub(GAP, text), syntax)))


def _prose(text: str, syntax: str | None = None) -> str:
    """The text less its tags, placeholders and addresses."""
    if syntax == "fluent":
        text = _FLUENT_SYNTAX.sub(GAP, text)
    if "<" in text:
        text = TAG.sub(" ", text)
    if is_icu(text):
        text = icu_words(text)
    text = without_placeholders(text)
    return _LINK.sub(GAP, text) if _may_hold_link(text) else text


def _may_hold_link(text: str) -> bool:
    return "@" in text or "://" in text or "www." in text


def _link_faults(source: str, translation: str) -> list[str]:
    if not _may_hold_link(source) or _INTRODUCES_SAMPLE.search(source):
        return []
    # An address inside a tag is the tag's, and a placeholder in one is checked as such.
    wanted, given = (
        {each.rstrip(".,;:!?/") for each in _LINK.findall(without_placeholders(TAG.sub(" ", text)))}
        for text in (source, translation)
    )
    wanted = {each for each in wanted if not _SAMPLE_ADDRESS.search(each)}
    return lost_and_added(sorted(wanted), sorted(given)) if wanted - given else []


def by_check(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {check}" for check, count in counts.items() if count)
