"""`gemba` and `check-judge`."""

import dataclasses
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from offline_eval.api.deadline import Deadline
from offline_eval.api.heads import head_notices
from offline_eval.api.judges import Asked, check_subject, choose_prompt, stored_check
from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions, at_least, check_among
from offline_eval.dataset import Hypothesis, LanguagePair
from offline_eval.errors import InputError, RunError
from offline_eval.library.verdicts import store_verdict
from offline_eval.methods.gemba import evaluate, judge_check, stopping
from offline_eval.methods.gemba.input_checks import input_warnings
from offline_eval.methods.gemba.judging import Judge, Scored
from offline_eval.methods.gemba.settings import GembaSettings
from offline_eval.methods.lint.evaluate import Linter
from offline_eval.readers.glossary import read_glossary
from offline_eval.readers.held import Table, one_or_many
from offline_eval.readers.ratings import is_blank_review
from offline_eval.readers.test_set import Given, read_test_set, references_in
from offline_eval.readers.text import File, ReadContext
from offline_eval.readers.translations import Lines, Systems
from offline_eval.render.formats.review import write_review
from offline_eval.stats.sequential import QUESTIONS
from offline_eval.storage import check_writable


def gemba(
    model: File,
    source: Lines | None = None,
    translations: Systems | None = None,
    reference: Lines | Sequence[Lines] | None = None,
    *,
    languages: str | None = None,
    data: Table | None = None,
    systems: str | Sequence[str] | None = None,
    glossary: Table | None = None,
    review: File | None = None,
    prompt: str | None = None,
    scoring: str | None = None,
    head: File | None = None,
    template: File | None = None,
    docs: Lines | None = None,
    baseline: str | None = None,
    until: str | None = None,
    tolerance: float | None = None,
    max_time: str | float | None = None,
    worst: int = 0,
    segments: str | None = None,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Have `model` score translations, and rank the systems that made them.

    `source` and `reference` are files or lists of segments. `translations` is one of those, a
    list of files, or a dict from a system's name to either. `data` takes their place with tables,
    or XLIFF, TMX or PO files.
    `until` stops once that question is settled. `max_time` is as in "20m", or in seconds.
    """
    with Run(options) as run:
        deadline = Deadline(max_time, run.progress)
        run.progress = deadline.report
        given = Given(source, translations, reference, data, docs, one_or_many(systems, "systems"))
        hypotheses, pair = _read(given, languages, run)
        linter = Linter(pair, read_glossary(glossary, pair, run.files))
        if review:
            _check_review(Path(review))
        has_reference = hypotheses[0].reference is not None
        chosen = choose_prompt(Asked(prompt, scoring, head, template), model, hypotheses, run)
        check_among(list(dict.fromkeys(each.system for each in hypotheses)), baseline, "baseline")
        run.files.warnings += input_warnings(hypotheses)
        if has_reference and not chosen.uses_reference:
            run.files.warnings.append("The prompt has no {reference_seg}: the judge sees none.")
            if chosen.head:
                hypotheses = [
                    dataclasses.replace(each, reference=None, more_references=())
                    for each in hypotheses
                ]
        selected = _select(hypotheses, segments, limit, run)
        judge = Judge(run.model(model), chosen, pair, run.seed)
        last = max(each.segment for each in hypotheses)
        settings = GembaSettings.of(
            judge, selected, baseline=baseline, worst=at_least(0, worst, "worst"), last_segment=last
        )
        settings = _with_question(settings, until, tolerance, selected)
        if run.dry_run or not (until or max_time):
            result = evaluate.gemba(judge, selected, settings)
        else:
            result = _in_rounds(judge, selected, settings, deadline)
        if run.dry_run and (until or max_time):
            return run.estimate("stopping early: this is the cost of judging every segment")
        result.notices[:0] = judge.cause_of_failure(selected[0], result.notices)
        result.notices += head_notices(chosen.head, judge.model.info, pair)
        result.run["judge_check"] = stored_check(judge)
        evaluate.add_checks(result, selected, linter)
        if review and not run.dry_run:
            try:
                write_review(result, Path(review))
            except RunError as error:  # the result is worth more than the workbook
                run.files.warnings.append(f"The review was not written. {error}")
        return run.finish(result)


def check_judge(
    model: File,
    source: Lines | None = None,
    reference: Lines | Sequence[Lines] | None = None,
    *,
    languages: str | None = None,
    translations: Systems | None = None,
    data: Table | None = None,
    systems: str | Sequence[str] | None = None,
    prompt: str | None = None,
    scoring: str | None = None,
    head: File | None = None,
    template: File | None = None,
    segments: str | None = None,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Damage the references, and count how often `model` scores the damaged ones lower."""
    with Run(options) as run:
        if translations is None and data is None and reference is not None:
            first, *_ = references_in(reference)
            translations, reference = {"The reference": first}, None
        given = Given(source, translations, reference, data, None, one_or_many(systems, "systems"))
        hypotheses, pair = _read(given, languages, run)
        references = _to_damage(hypotheses, run)
        chosen = choose_prompt(Asked(prompt, scoring, head, template), model, references, run)
        run.files.warnings += input_warnings(references)
        usable = [each for each in references if each.source and each.translation]
        if len(usable) < len(references):
            run.files.warnings.append("Segments with an empty side are left out.")
        selected = _select(usable, segments, limit, run)
        judge = Judge(run.model(model), chosen, pair, run.seed)
        result = judge_check.check_judge(judge, selected, [each.translation for each in usable])
        if run.dry_run:
            return run.estimate()
        result.notices[:0] = judge.cause_of_failure(selected[0], result.notices)
        try:
            store_verdict(check_subject(judge), result.summary[0])
        except OSError as error:
            run.files.warnings.append(f"The verdict could not be stored for gemba: {error}.")
        return run.finish(result)


def check_fits_score_file(
    given: Given, languages: str | None, context: ReadContext, path: File
) -> None:
    """For the command line, which knows its outputs before the run."""
    hypotheses, _ = read_test_set(given, languages, context)
    numbers, systems = ({getattr(h, name) for h in hypotheses} for name in ("segment", "system"))
    evaluate.check_score_lines(len(systems), max(numbers), str(path), len(numbers))


def _read(given: Given, languages: str | None, run: Run) -> tuple[list[Hypothesis], LanguagePair]:
    hypotheses, pair = read_test_set(given, languages, run.files)
    if pair is None:
        raise InputError("The files do not state their languages. Give `languages`, as in de-en.")
    return hypotheses, pair


def _to_damage(hypotheses: Sequence[Hypothesis], run: Run) -> list[Hypothesis]:
    """The references as translations or, where there are none, the first system's."""
    if hypotheses[0].reference is None:
        good = [each for each in hypotheses if each.system == hypotheses[0].system]
        if good[0].system != "The reference":
            run.files.warnings.append(
                f"There is no reference, so the translations of {good[0].system} are damaged."
            )
        return good
    by_segment = {each.segment: each for each in hypotheses}
    return [
        Hypothesis(
            "The reference", n, each.source, each.reference or "", identifier=each.identifier
        )
        for n, each in by_segment.items()
    ]


def _check_review(path: Path) -> None:
    check_writable(path, [".xlsx"])
    if path.exists() and not is_blank_review(path):
        raise InputError(
            f"{path} exists, and may hold somebody's work. Give `review` another name."
        )


def _with_question(
    settings: GembaSettings,
    until: str | None,
    tolerance: float | None,
    hypotheses: Sequence[Hypothesis],
) -> GembaSettings:
    check_among(QUESTIONS, until, "until")
    if until is None:
        if tolerance is not None:
            raise InputError("`tolerance` is for `until`. Give both, or neither.")
        return settings
    if (until == "baseline") != (settings.baseline is not None):
        raise InputError("`until='baseline'` and `baseline` go together. Give both, or neither.")
    systems, sizes = {h.system for h in hypotheses}, Counter(h.segment for h in hypotheses)
    if len(systems) < 2 or len(systems) not in sizes.values():
        raise InputError("`until` compares systems. Give two or more, with segments in common.")
    span = settings.scale[1] - settings.scale[0]
    if tolerance is not None and not 0 <= tolerance < span:
        raise InputError(
            f"`tolerance` must be at least 0, and less than the scale's {span} points."
        )
    return dataclasses.replace(
        settings, until=until, tolerance=span / 100 if tolerance is None else tolerance
    )


def _in_rounds(
    judge: Judge, hypotheses: Sequence[Hypothesis], settings: GembaSettings, deadline: Deadline
) -> evaluate.Gemba:
    def score(wanted: Sequence[Hypothesis], step: str) -> list[Scored] | None:
        return deadline.within(lambda: dataclasses.replace(judge, step=step).score(wanted))

    judge.check(hypotheses)
    rounds = stopping.until_settled if settings.until else stopping.until_time_is_up
    return rounds(score, hypotheses, settings)


def _select(
    hypotheses: Sequence[Hypothesis], span: str | None, limit: int | None, run: Run
) -> list[Hypothesis]:
    numbers = sorted({each.segment for each in hypotheses})
    if span is not None:
        ends = re.fullmatch(r"(\d{1,9})-(\d{1,9})", span.strip())
        if not ends or not 1 <= int(ends[1]) <= int(ends[2]) <= max(numbers, default=0):
            raise InputError(
                f"`segments` {span} is no range within 1-{max(numbers, default=0)}. "
                "Write the first and the last segment, as in 101-200."
            )
        numbers = [number for number in numbers if int(ends[1]) <= number <= int(ends[2])]
    chosen = set(run.sample(numbers, limit))
    if not chosen:
        raise InputError("No segment is left to score. Check the files, and `segments`.")
    return [each for each in hypotheses if each.segment in chosen]
