from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from offline_eval.cli import options, output
from offline_eval.errors import InputError
from offline_eval.storage import check_writable, writing

Judge = Annotated[str, Option(metavar="MODEL", help="The model that grades the answers.")]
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
        Argument(help="SimpleQA's CSV, or a table with question, answer and optionally topic."),
    ],
    judge: Judge,
    models: options.Models = None,
    grader: Grader = "corrected",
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
    judge: Judge,
    grader: Grader = "corrected",
    limit: options.Limit = None,
) -> None:
    """Grade answers that were made elsewhere, and test the grader against people."""
    output.evaluate("grade", **locals())
