"""The options of `qa` and `grade`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from offline_eval.values.options import JUDGE, MOST_REPLY_TOKENS, File, Option, Rows
from offline_eval.values.shared_options import (
    Limit,
    Models,
    QuestionTemplate,
    RunOptions,
    SystemPrompt,
)

_JUDGE = Option("The model that grades the answers.", "MODEL")


@dataclass(frozen=True, kw_only=True)
class GradingOptions(RunOptions):
    grader: Annotated[
        str,
        Option(
            "corrected: remove the judge's bias, and use string matching too. plain: take the "
            "judge's grade as it is.",
            "NAME",
            among=("corrected", "plain"),
            panel=JUDGE,
        ),
    ] = "corrected"
    review: Annotated[
        File | None,
        Option(
            "Write an xlsx workbook of the grades, the most doubtful first.",
            "FILE",
            writes_text=True,
        ),
    ] = None
    limit: Limit = None


@dataclass(frozen=True)
class QaOptions(GradingOptions):
    """Measure how often models are right, wrong, or know that they do not know."""

    data: Annotated[
        Rows,
        Option(
            "SimpleQA's CSV, or a table: question, answer and perhaps topic, context.",
            "FILE",
            is_argument=True,
        ),
    ]
    models: Models
    _: KW_ONLY
    judge: Annotated[File, _JUDGE]
    system: SystemPrompt = None
    template: QuestionTemplate = None
    calibration: Annotated[
        str | None,
        Option(
            "Also measure confidence: stated or frequency.", "NAME", among=("stated", "frequency")
        ),
    ] = None
    n: Annotated[
        int,
        Option(
            "Samples per question, for --calibration frequency.",
            "N",
            "--samples -n",
            least=2,
            most=5000,
        ),
    ] = 100
    max_tokens: Annotated[
        int, Option("The most tokens in an answer.", "N", least=1, most=MOST_REPLY_TOKENS)
    ] = 40


@dataclass(frozen=True)
class GradeOptions(GradingOptions):
    """Grade answers that were made elsewhere, and test the grader against people."""

    data: Annotated[
        Rows,
        Option(
            "A table with question, answer, prediction and optionally human.",
            "FILE",
            is_argument=True,
        ),
    ]
    _: KW_ONLY
    judge: Annotated[File | None, _JUDGE] = None
    use_human: Annotated[
        bool, Option("Take a human verdict as the grade, where a row has one.")
    ] = False
