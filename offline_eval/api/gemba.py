"""`gemba`."""

from collections.abc import Sequence
from typing import Unpack

from offline_eval.api.judges import PromptOptions, read_prompt, what_is_known
from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.methods.gemba import evaluate
from offline_eval.methods.gemba.input_checks import input_warnings
from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.gemba.selection import select, within
from offline_eval.methods.gemba.settings import GembaSettings
from offline_eval.methods.gemba.stopping.deadline import Deadline
from offline_eval.methods.gemba.stopping.rounds import with_question
from offline_eval.methods.lint.checks import Linter
from offline_eval.readers.in_memory import Table, one_or_many
from offline_eval.readers.lines import Lines
from offline_eval.readers.text import File
from offline_eval.readers.translations.glossary import read_glossary
from offline_eval.readers.translations.parallel import Systems
from offline_eval.readers.translations.test_set import (
    TranslationFiles,
    read_with_languages,
)
from offline_eval.render.formats.review import check_review, write_review, written_or_why_not
from offline_eval.storage import expanded
from offline_eval.values.arguments import at_least, check_among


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
        columns = one_or_many(systems, "systems")
        files = TranslationFiles(source, translations, reference, data, docs, columns)
        hypotheses, pair = read_with_languages(files, languages, run.files)
        linter = Linter(pair, read_glossary(glossary, pair, run.files))
        if review:
            check_review(expanded(review))
        chosen = read_prompt(PromptOptions(prompt, scoring, head, template), model, hypotheses, run)
        check_among(list(dict.fromkeys(each.system for each in hypotheses)), baseline, "baseline")
        run.warnings += input_warnings(hypotheses)
        hypotheses = evaluate.as_judged(hypotheses, chosen, run.warnings)
        in_range = within(hypotheses, segments)
        selected = select(in_range, limit, run.seed)
        judge = Judge(run.model(model), chosen, pair, run.seed)
        settings = GembaSettings.of(
            judge,
            selected,
            baseline=baseline,
            worst=at_least(0, worst, "worst"),
            head_learned=chosen.head.learned if chosen.head else None,
            last_segment=max(each.segment for each in hypotheses),
        )
        settings = with_question(settings, until, tolerance, selected)
        if run.dry_run:
            judge.score(selected)
            every = "stopping early: this is the cost of judging every segment"
            return run.estimate(every if until or max_time else None)
        result = evaluate.gemba(
            judge, in_range, selected, settings, linter, deadline if max_time else None
        )
        result.run.update(what_is_known(judge))
        if review:
            run.warnings += written_or_why_not(write_review, result, expanded(review))
        return run.finish(result)
