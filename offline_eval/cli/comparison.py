from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import offline_eval
from offline_eval.cli import options, output

Results = Annotated[
    list[Path], Argument(metavar="RESULT.json...", help="Results that were saved with -o.")
]


@options.with_shared_options
def show(
    shared: options.Output,
    result: Annotated[Path, Argument(metavar="RESULT.json", help="A result saved with -o.")],
    worst: options.Worst = 0,
    baseline: options.Baseline = None,
    diff: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="List the segments where two systems differ most."),
    ] = None,
) -> None:
    """Print a saved result again, or save it in another format. Needs no model."""
    output.evaluate("show", **locals())


@options.with_shared_options
def compare(shared: options.Output, results: Results, seed: options.Seed = 0) -> None:
    """Set saved results side by side, and say which model is best on each measure."""
    output.evaluate("compare", **locals())


@options.with_shared_options
def validate(shared: options.Output, results: Results) -> None:
    """Check whether dispersion predicts the accuracy that choice or qa measured."""
    output.evaluate("validate", **locals())


def report(
    results: Results,
    path: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The HTML file to write.")
    ] = Path("report.html"),
    no_text: options.NoText = False,
    quiet: options.Quiet = False,
) -> None:
    """Write one HTML file that opens anywhere, with no network."""
    written = offline_eval.report(output.as_paths(results), path, text=not no_text)
    if not quiet:
        output.say_labels(written.settings["labels"])
        output.say(f"Wrote {path}.")
