from pathlib import Path
from typing import Annotated

from typer import Option

from offline_eval.cli import options, output


@options.with_shared_options
def divergence(
    shared: options.WithEngine,
    models: Annotated[
        list[str], Option("--model", "-m", metavar="MODEL", help="A quantized file. Repeat it.")
    ],
    against: Annotated[
        str, Option(metavar="MODEL", help="A better file of the same model, such as F16.")
    ],
    text: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Your own text to measure on.",
            show_default="the better file's replies",
        ),
    ] = None,
    limit: Annotated[
        int | None, Option(metavar="N", help="Use N random passages of the text.")
    ] = None,
) -> None:
    """Measure what a quantization loses against a better file. Needs no labels."""
    output.evaluate("divergence", **locals())
