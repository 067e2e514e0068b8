"""Triage from top to bottom: check each string, have the judge read it, and decide."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from offline_eval.checks.linter import Linter, Terms, has_words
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
from offline_eval.results.record import model_facts
from offline_eval.results.result import Result
from offline_eval.text.names import short_hash
from offline_eval.text.words import listing
from offline_eval.values.dataset import Hypothesis, LanguagePair
from offline_eval.values.head import Head
from offline_eval.values.request import Model

# A Chinese or Japanese character is counted as a word, as translators' tools do.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")
_UNJUDGED = Scored(None)


class FileStrings(NamedTuple):
    name: str
    hypotheses: list[Hypothesis]
    languages: LanguagePair | None
    terms: Terms | None


class Judging(NamedTuple):
    model: Model
    head: Head
    miss_rate: float
    thresholds: Thresholds
    calibration: Calibration | None = None


def triage(
    files: Sequence[FileStrings],
    judging: Judging | None,
    skip: Sequence[str] = (),
    accepted: Collection[str] = (),
) -> Triage:
    linters = [Linter(file.languages, file.terms, skip, accepted) for file in files]
    scores = judged(files, judging.model, judging.head) if judging else {}
    summary = []
    items = []
    for file, linter in zip(files, linters, strict=True):
        of_file = [
            _item(each, linter, scores.get((file.name, each.segment), _UNJUDGED), judging)
            for each in file.hypotheses
        ]
        summary.append(_row(file, of_file))
        items += of_file
    glossaries = [repr(file.terms) for file in files if file.terms]
    settings = TriageSettings(
        strings=len(items),
        data_hash=short_hash(*(f"{item['source']}\0{item['translation']}" for item in items)),
        glossary_hash=short_hash(*glossaries) if glossaries else None,
        skip=sorted(set(skip)),
        accept_hash=short_hash(*sorted(accepted)) if accepted else None,
    )
    if judging is None:
        return Result("triage", settings, summary, items)
    settings = dataclasses.replace(
        settings,
        model=model_facts(judging.model.info),
        prompt_hash=fitted_prompt(judging.head).hash,
        miss_rate=judging.miss_rate,
        thresholds=list(judging.thresholds),
        calibration=judging.calibration,
    )
    return Result("triage", settings, summary, items, _notices(files, judging))


def judged(files: Sequence[FileStrings], model: Model, head: Head) -> dict[tuple[str, int], Scored]:
    """By file and segment. A language's strings go together, so that they share their prompt."""
    by_pair: dict[LanguagePair, list[Hypothesis]] = defaultdict(list)
    for file in files:
        if pair := file.languages:
            by_pair[pair] += [each for each in file.hypotheses if _needs_judging(each, pair)]
    prompt = fitted_prompt(head)
    judges = {pair: Judge(model, prompt, pair, step=f"judging {pair.tag}") for pair in by_pair}
    # A text that is too long must not end the run in its last language.
    for pair, hypotheses in by_pair.items():
        judges[pair].check(hypotheses)
    return {
        (each.system, each.segment): scored
        for pair, hypotheses in by_pair.items()
        for each, scored in zip(hypotheses, judges[pair].score(hypotheses), strict=True)
    }


def _needs_judging(hypothesis: Hypothesis, pair: LanguagePair) -> bool:
    if hypothesis.facts.state != "translated" or not hypothesis.translation:
        return False
    if hypothesis.translation != hypothesis.source:
        return True
    # The judge doubts any copy of the source, even where there was nothing to translate.
    return pair.source != pair.target and has_words(hypothesis.source, hypothesis.facts.syntax)


def _item(each: Hypothesis, linter: Linter, scored: Scored, judging: Judging | None) -> StringItem:
    findings = linter.faults(each)
    is_doubted = False
    if judging and scored.score is not None:
        is_doubted = not judging.thresholds.ships(each, scored.score)
    item = StringItem(
        file=each.system,
        segment=each.segment,
        id=each.identifier,
        source=each.source,
        translation=each.translation,
        decision="review" if findings or is_doubted else "ship",
        score=scored.score,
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
        words=_words(items),
        review_words=_words(doubted),
    )


def _words(items: Sequence[StringItem]) -> int:
    return sum(len(_WORD.findall(item["source"] or "")) for item in items)


def _notices(files: Sequence[FileStrings], judging: Judging) -> list[Notice]:
    head = judging.head
    notices = file_notices(head, judging.model.info)
    if not head.learned:
        notices.append(
            caveat("Do not trust the scores: the head learned nothing from its ratings.")
        )
    pairs = dict.fromkeys(file.languages for file in files if file.languages)
    if unchecked := [pair.tag for pair in pairs if not head.was_checked_on(pair)]:
        guess = ", and the words that it marks there are a guess" if head.marker else ""
        text = f"The head was not checked against people's ratings of {listing(unchecked)}{guess}."
        notices.append(caveat(text))
    return notices
