"""`qa` and `grade`."""

from collections.abc import Sequence
from typing import Unpack

from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.errors import InputError
from offline_eval.methods.qa import evaluate
from offline_eval.methods.qa.answering import CALIBRATIONS
from offline_eval.methods.qa.grading import GRADERS
from offline_eval.methods.qa.settings import QaSettings
from offline_eval.readers.deployment import read_deployment
from offline_eval.readers.in_memory import Table, as_table, one_or_many
from offline_eval.readers.questions import read_predictions, read_questions
from offline_eval.readers.text import File
from offline_eval.render.formats.grade_review import write_grade_review
from offline_eval.render.formats.review import check_review, written_or_why_not
from offline_eval.results.result import model_facts
from offline_eval.stats.sampling import sample
from offline_eval.storage import expanded
from offline_eval.values.arguments import MOST_REPLY_TOKENS, at_least, check_among

_MOST_SAMPLES = 5000
_MOST_ANSWERS = 2_000_000


def qa(
    data: Table,
    models: File | Sequence[File],
    *,
    judge: File,
    grader: str = "corrected",
    system: File | None = None,
    template: File | None = None,
    review: File | None = None,
    calibration: str | None = None,
    n: int = 100,
    max_tokens: int = 40,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Have each model answer the questions in `data`, and `judge` grade the answers.

    `system` and `template` are files with your own prompts. `review` is a workbook to write.
    `calibration` is "stated", or "frequency" with `n` samples of each question.
    """
    with Run(options) as run:
        check_among(GRADERS, grader, "grader")
        check_among(CALIBRATIONS, calibration, "calibration")
        at_least(2, n, "n", _MOST_SAMPLES)
        at_least(1, max_tokens, "max_tokens", MOST_REPLY_TOKENS)
        questions = read_questions(as_table(data, "data"), run.files)
        has_passages = any(each.context for each in questions)
        deployment = read_deployment(system, template, has_passages, run.files)
        questions = sample(questions, limit, run.seed)
        if review:
            check_review(expanded(review))
        if calibration == "frequency" and n * len(questions) > _MOST_ANSWERS:
            raise InputError(f"That is over {_MOST_ANSWERS:,} answers. Lower `n`, or set `limit`.")
        if not (models := one_or_many(models, "models")):
            raise InputError("Give at least one model in `models`, to answer the questions.")
        grading = run.model(judge)
        settings = QaSettings(
            judge=model_facts(grading.info),
            grader=grader,
            max_tokens=max_tokens,
            calibration=calibration,
            n=n if calibration == "frequency" else None,
            seed=run.seed,
        )
        result = evaluate.qa(run.models(models), questions, grading, settings, deployment)
        return _finish(result, review, run)


def grade(
    data: Table,
    *,
    judge: File | None = None,
    grader: str = "corrected",
    use_human: bool = False,
    review: File | None = None,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Grade predictions made elsewhere. With a `human` column, also test the grader.

    With `use_human`, people's verdicts are the grades, and `judge` grades the other rows.
    """
    with Run(options) as run:
        check_among(GRADERS, grader, "grader")
        if judge is None and not use_human:
            raise InputError("Give a `judge`, or `use_human` where people have graded every row.")
        predictions = sample(read_predictions(as_table(data, "data"), run.files), limit, run.seed)
        if review:
            check_review(expanded(review))
        grading = None if judge is None else run.model(judge)
        facts = model_facts(grading.info) if grading else None
        settings = QaSettings(judge=facts, grader=grader, use_human=use_human)
        return _finish(evaluate.grade(predictions, grading, settings), review, run)


def _finish(result: evaluate.Qa, review: File | None, run: Run) -> Result:
    if review and not run.dry_run:
        run.warnings += written_or_why_not(write_grade_review, result, expanded(review))
    return run.finish(result)
