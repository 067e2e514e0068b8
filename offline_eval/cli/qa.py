from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import offline_eval
from offline_eval.cli import options, output
from offline_eval.errors import InputError

Judge = Annotated[str, Option(metavar="MODEL", help="The model that grades the answers.")]
Grader = Annotated[
    str,
    Option(
        metavar="NAME",
        help="corrected: the judge less its bias, with string matching. plain: its own verdict.",
    ),
]


@options.with_shared_options
def qa(
    shared: options.WithEngine,
    data: Annotated[
        Path, Argument(help="SimpleQA's CSV, or a table with question, answer and maybe topic.")
    ],
    judge: Judge,
    models: options.Models = None,
    grader: Grader = "corrected",
    calibration: Annotated[
        str | None, Option(metavar="NAME", help="Also measure confidence: stated or frequency.")
    ] = None,
    samples: Annotated[
        int, Option("--samples", "-n", metavar="N", help="Answers a question, for frequency.")
    ] = 100,
    max_tokens: Annotated[int, Option(metavar="N", help="The longest answer.")] = 40,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the calibration curve, as PNG or SVG.")
    ] = None,
    limit: options.Limit = None,
) -> None:
    """Measure how often models are right, wrong, or know that they do not know."""
    from offline_eval.render.exports import check_writable

    if plot:
        check_writable(plot, [".png", ".svg"])
        if not calibration:
            raise InputError("--plot draws calibration. Add --calibration stated or frequency.")
    result = output.evaluate(
        "qa",
        offline_eval.qa,
        shared,
        data=data,
        models=models,
        judge=judge,
        grader=grader,
        calibration=calibration,
        n=samples,
        max_tokens=max_tokens,
        limit=limit,
    )
    output.show(result, shared)
    if plot and not shared.dry_run:
        from offline_eval.render.plots import calibration_figure, save_figure

        save_figure(calibration_figure(result), plot)


@options.with_shared_options
def grade(
    shared: options.WithEngine,
    data: Annotated[
        Path, Argument(help="A table with question, answer, prediction and maybe human.")
    ],
    judge: Judge,
    grader: Grader = "corrected",
    limit: options.Limit = None,
) -> None:
    """Grade answers that were made elsewhere, and test the grader against people."""
    result = output.evaluate(
        "grade", offline_eval.grade, shared, data=data, judge=judge, grader=grader, limit=limit
    )
    output.show(result, shared)
