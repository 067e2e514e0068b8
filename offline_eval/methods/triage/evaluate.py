"""Triage from top to bottom: check each string, have the judge read it, and decide."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from offline_eval.checks.accepted import JUDGE, Accepted
from offline_eval.checks.linter import Fault, Linter, Terms, has_words
from offline_eval.judge.judging import Judge, Scored
from offline_eval.judge.prompt import fitted_prompt
from offline_eval.judge.trust import file_notices
from offline_eval.methods.triage.result import (
    Calibration,
    FileRow,
    StringItem,
    Triage,
    TriageSettings,
)
from offline_eval.methods.triage.thresholds import Thresholds
from offline_eval.results.notice import Notice, caveat
from offline_eval.results.record import Trade, model_facts
from offline_eval.results.result import Result
from offline_eval.text.names import short_hash
from offline_eval.text.words import listing
from offline_eval.values.head import Head, judged_language
from offline_eval.values.request import Model
from offline_eval.values.translations import Hypothesis, LanguagePair

# A Chinese or Japanese character is counted as a word, as translators' tools do.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")
_UNJUDGED = Scored(None)
_TRADED_RATES = (0.05, 0.1, 0.2, 0.3)


class FileStrings(NamedTuple):
    """One language's strings of one file."""

    name: str
    hypotheses: list[Hypothesis]
    languages: LanguagePair | None
    terms: Terms | None
    inherited: int = 0


class Judging(NamedTuple):
    model: Model
    head: Head
    miss_rate: float
    thresholds: Thresholds
    calibration: Calibration | None = None


class _String(NamedTuple):
    hypothesis: Hypothesis
    languages: LanguagePair | None
    findings: list[Fault]
    scored: Scored


def triage(
    files: Sequence[FileStrings], judging: Judging | None, skip: Sequence[str], accepted: Accepted
) -> Triage:
    terms = {file.languages: file.terms for file in files}
    linters = {pair: Linter(pair, terms[pair], skip, accepted) for pair in terms}
    scores = _judged(files, judging, linters) if judging else {}
    summary = []
    items = []
    strings = []
    for file in files:
        pair = file.languages
        of_file = [
            _String(each, pair, linters[pair].faults(each), scores.get((pair, each), _UNJUDGED))
            for each in file.hypotheses
        ]
        decided = [_item(each, judging) for each in of_file]
        summary.append(_row(file, decided))
        strings += of_file
        items += decided
    glossaries = [repr(file.terms) for file in files if file.terms]
    settings = TriageSettings(
        strings=len(items),
        data_hash=short_hash(*(f"{item['source']}\0{item['translation']}" for item in items)),
        glossary_hash=short_hash(*glossaries) if glossaries else None,
        skip=sorted(set(skip)),
        accept_hash=accepted.hash,
        accepted=sum(linter.accepted_count for linter in linters.values()),
    )
    if judging is None:
        return Result("triage", settings, summary, items)
    settings = dataclasses.replace(
        settings,
        model=model_facts(judging.model.info),
        prompt_hash=fitted_prompt(judging.head).hash,
        miss_rate=judging.miss_rate,
        thresholds=list(judging.thresholds.at(judging.miss_rate)),
        calibration=judging.calibration,
    )
    result: Triage = Result("triage", settings, summary, items, _notices(strings, judging))
    result.run["trade"] = [_trade(strings, judging.thresholds, rate) for rate in _TRADED_RATES]
    return result


def _judged(
    files: Sequence[FileStrings], judging: Judging, linters: dict[LanguagePair | None, Linter]
) -> dict[tuple[LanguagePair | None, Hypothesis], Scored]:
    """A language's strings go together, so that they share their prompt."""
    by_pair: dict[LanguagePair, list[Hypothesis]] = defaultdict(list)
    for file in files:
        if pair := file.languages:
            by_pair[pair] += [
                each
                for each in file.hypotheses
                if _needs_judging(each, pair) and not linters[pair].accepts(JUDGE, each)
            ]
    prompt = fitted_prompt(judging.head)
    judges = {
        pair: Judge(judging.model, prompt, pair, step=f"judging {pair.tag}") for pair in by_pair
    }
    # A text that is too long must not end the run in its last language.
    for pair, hypotheses in by_pair.items():
        judges[pair].check(hypotheses)
    return {
        (pair, each): scored
        for pair, hypotheses in by_pair.items()
        for each, scored in zip(hypotheses, judges[pair].score(hypotheses), strict=True)
    }


def _needs_judging(hypothesis: Hypothesis, pair: LanguagePair) -> bool:
    if hypothesis.facts.state not in ("translated", "unfinished") or not hypothesis.translation:
        return False
    if hypothesis.translation != hypothesis.source:
        return True
    # The judge doubts any copy of the source, even where there was nothing to translate.
    return pair.source != pair.target and has_words(hypothesis.source, hypothesis.facts.syntax)


def _threshold(string: _String, thresholds: Thresholds, miss_rate: float) -> float | None:
    assert string.languages
    return thresholds.of(string.hypothesis, string.languages, miss_rate)


def _is_doubted(string: _String, thresholds: Thresholds, miss_rate: float) -> bool:
    if string.scored.score is None:
        return False
    threshold = _threshold(string, thresholds, miss_rate)
    return threshold is None or string.scored.score <= threshold


def _trade(strings: Sequence[_String], thresholds: Thresholds, miss_rate: float) -> Trade:
    kept = [s for s in strings if s.findings or _is_doubted(s, thresholds, miss_rate)]
    return Trade(miss_rate=miss_rate, shipped=1 - len(kept) / max(1, len(strings)))


def _item(string: _String, judging: Judging | None) -> StringItem:
    each, languages, findings, scored = string
    threshold = None
    is_doubted = False
    if judging and scored.score is not None:
        threshold = _threshold(string, judging.thresholds, judging.miss_rate)
        is_doubted = _is_doubted(string, judging.thresholds, judging.miss_rate)
    item = StringItem(
        file=each.system,
        languages=languages.tag if languages else None,
        segment=each.segment,
        id=each.identifier,
        source=each.source,
        translation=each.translation,
        decision="review" if findings or is_doubted else "ship",
        score=scored.score,
        threshold=threshold,
        doubted=is_doubted,
        spans=scored.details.get("spans", []) if is_doubted else [],
        findings=findings,
    )
    if each.note:
        item["note"] = each.note
    return item


def _row(file: FileStrings, items: Sequence[StringItem]) -> FileRow:
    doubted = [item for item in items if item["decision"] == "review"]
    return FileRow(
        file=file.name,
        languages=file.languages.tag if file.languages else None,
        n=len(items),
        ship=len(items) - len(doubted),
        review=len(doubted),
        inherited=file.inherited,
        words=_words(items),
        review_words=_words(doubted),
    )


def _words(items: Sequence[StringItem]) -> int:
    return sum(len(_WORD.findall(item["source"] or "")) for item in items)


def _notices(strings: Sequence[_String], judging: Judging) -> list[Notice]:
    head = judging.head
    thresholds = judging.thresholds
    notices = file_notices(head, judging.model.info)
    if not head.learned:
        notices.append(
            caveat("Do not trust the scores: the head learned nothing from its ratings.")
        )
    judged = (each.languages for each in strings if each.scored.score is not None)
    pairs = list(filter(None, dict.fromkeys(judged)))
    if blind := [pair for pair in pairs if thresholds.is_blind_to(pair)]:
        text = (
            f"In {_named(blind)} the judge cannot tell right from wrong, so it lets nothing ship."
        )
        notices.append(caveat(text, "Give ratings in that language as `calibrate`."))
    if untested := [p for p in pairs if p not in blind and not thresholds.were_tested_on(p)]:
        text = f"The judge was not tested on {_named(untested)}, where more errors may ship."
        notices.append(caveat(text))
    return notices


def _named(pairs: Sequence[LanguagePair]) -> str:
    # A name of the user's own is private.
    names = (judged_language(pair) for pair in pairs)
    return listing(
        list(dict.fromkeys(each.tag if "-x-" in each.tag else each.name for each in names))
    )
