from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from offline_eval.cli import options, output
from offline_eval.errors import InputError
from offline_eval.storage import check_writable, writing

_JUDGE = Option(metavar="MODEL", help="The model that grades the answers.")
Review = Annotated[
    Path | None,
    Option(metavar="FILE", help="Write an xlsx workbook of the grades, the most doubtful first."),
]
Grader = Annotated[
    str,
    Option(
        metavar="NAME",
        help="corrected: remove the judge's bias, and use string matching too. plain: take the "
        "judge's grade as it is.",
    ),
]


@options.with_shared_options
def qa(
    shared: options.WithEngine,
    data: Annotated[
        Path,
        Argument(help="SimpleQA's CSV, or a table: question, answer and perhaps topic, context."),
    ],
    judge: Annotated[str, _JUDGE],
    models: options.Models = None,
    system: options.System = None,
    template: options.QuestionTemplate = None,
    grader: Grader = "corrected",
    review: Review = None,
    calibration: Annotated[
        str | None, Option(metavar="NAME", help="Also measure confidence: stated or frequency.")
    ] = None,
    n: Annotated[
        int,
        Option(
            "--samples",
            "-n",
            metavar="N",
            help="Samples per question, for --calibration frequency.",
        ),
    ] = 100,
    max_tokens: Annotated[int, Option(metavar="N", help="The most tokens in an answer.")] = 40,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the calibration curve, as PNG or SVG.")
    ] = None,
    limit: options.Limit = None,
) -> None:
    """Measure how often models are right, wrong, or know that they do not know."""
    parameters = {name: value for name, value in locals().items() if name != "plot"}
    if plot:
        check_writable(plot, [".png", ".svg"])
        if not calibration:
            raise InputError("--plot draws calibration. Add --calibration stated or frequency.")
    parameters["models"] = models or []
    result = output.evaluate("qa", **parameters)
    if plot and not shared.dry_run:
        from offline_eval.api.result import typed
        from offline_eval.render.formats import plots
        from offline_eval.render.views.qa import calibration_chart

        with writing(plot) as scratch:
            plots.save(calibration_chart(typed(result)), scratch, plot.suffix[1:].lower())


@options.with_shared_options
def grade(
    shared: options.WithEngine,
    data: Annotated[
        Path, Argument(help="A table with question, answer, prediction and optionally human.")
    ],
    judge: Annotated[str | None, _JUDGE] = None,
    grader: Grader = "corrected",
    use_human: Annotated[
        bool,
        Option("--use-human", help="Take a human verdict as the grade, where a row has one."),
    ] = False,
    review: Review = None,
    limit: options.Limit = None,
) -> None:
    """Grade answers that were made elsewhere, and test the grader against people."""
    output.evaluate("grade", **locals())
