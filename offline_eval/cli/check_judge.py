from pathlib import Path
from typing import Annotated

from typer import Option

import offline_eval
from offline_eval.cli import options, output


@options.with_shared_options
def check_judge(
    shared: options.WithEngine,
    model: options.Model,
    languages: options.Languages,
    source: Annotated[Path, Option("--source", "-s", metavar="FILE", help="One segment a line.")],
    reference: Annotated[
        Path, Option("--reference", "-r", metavar="FILE", help="Good translations, to damage.")
    ],
    prompt: options.Prompt = None,
    scoring: options.Scoring = None,
    template: options.Template = None,
    segments: options.Segments = None,
    limit: options.Limit = None,
) -> None:
    """Test whether a judge notices damaged translations. Needs no human ratings."""
    result = output.evaluate(
        "check-judge",
        offline_eval.check_judge,
        shared,
        model=model,
        languages=languages,
        source=source,
        reference=reference,
        prompt=prompt,
        scoring=scoring,
        template=template,
        segments=segments,
        limit=limit,
    )
    output.show(result, shared)
