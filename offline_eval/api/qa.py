"""`qa` and `grade`."""

from collections.abc import Sequence
from typing import Unpack

from offline_eval.api.run import MOST_REPLY_TOKENS, Run, RunOptions, at_least
from offline_eval.errors import InputError
from offline_eval.methods.qa import evaluate
from offline_eval.methods.qa.answering import Answering
from offline_eval.methods.qa.grading import Grader
from offline_eval.readers.questions import read_predictions, read_questions
from offline_eval.readers.text import File
from offline_eval.result import Result

_MOST_SAMPLES, _MOST_ANSWERS = 5000, 2_000_000


def qa(
    data: File,
    models: File | Sequence[File],
    *,
    judge: File,
    grader: str = "corrected",
    calibration: str | None = None,
    n: int = 100,
    max_tokens: int = 40,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Have each model answer the questions in `data`, and `judge` grade the answers.

    `calibration` is "stated", or "frequency" with `n` samples of each question.
    """
    with Run(options) as run:
        sizes = (
            at_least(2, n, "-n", _MOST_SAMPLES),
            at_least(1, max_tokens, "--max-tokens", MOST_REPLY_TOKENS),
        )
        answering = Answering(calibration, *sizes, run.seed)
        questions = run.sample(read_questions(data, run.files), limit)
        if calibration == "frequency" and n * len(questions) > _MOST_ANSWERS:
            raise InputError(f"That is over {_MOST_ANSWERS:,} answers. Lower -n, or use --limit.")
        if not models:
            raise InputError("Give at least one --model to answer the questions.")
        grading = Grader(run.model(judge), grader)
        return run.finish(evaluate.qa(run.models(models), questions, answering, grading))


def grade(
    data: File,
    *,
    judge: File,
    grader: str = "corrected",
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Grade predictions made elsewhere. With a `human` column, also test the grader."""
    with Run(options) as run:
        predictions = run.sample(read_predictions(data, run.files), limit)
        return run.finish(evaluate.grade(predictions, Grader(run.model(judge), grader)))
