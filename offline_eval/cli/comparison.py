from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import offline_eval
from offline_eval.cli import options, output

Results = Annotated[
    list[Path], Argument(metavar="RESULT.json...", help="Results that were saved with -o.")
]


@options.with_shared_options
def compare(shared: options.Output, results: Results, seed: options.Seed = 0) -> None:
    """Set saved results side by side: a row a model, a column a measure."""
    result = output.evaluate("compare", offline_eval.compare, shared, results=results, seed=seed)
    output.show(result, shared)


@options.with_shared_options
def validate(shared: options.Output, results: Results) -> None:
    """Check whether dispersion goes with the accuracy that choice or qa measured."""
    output.show(output.evaluate("validate", offline_eval.validate, shared, results=results), shared)


def report(
    results: Results,
    path: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The HTML file to write.")
    ] = Path("report.html"),
    no_text: options.NoText = False,
    quiet: options.Quiet = False,
) -> None:
    """Write one HTML file that opens anywhere, with no network."""
    written = offline_eval.report(results, path, text=not no_text)
    if not quiet:
        output.say_labels(written.settings["labels"])
        output.say(f"Wrote {path}.")
