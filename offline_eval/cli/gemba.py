from pathlib import Path
from typing import Annotated

from typer import Option

import offline_eval
from offline_eval.cli import options, output


@options.with_shared_options
def gemba(
    shared: options.WithEngine,
    model: options.Model,
    languages: options.Languages,
    source: Annotated[
        Path | None, Option("--source", "-s", metavar="FILE", help="One segment a line.")
    ] = None,
    translations: Annotated[
        list[Path] | None,
        Option("--translations", "-t", metavar="FILE...", help="A file for each system."),
    ] = None,
    reference: Annotated[
        Path | None, Option("--reference", "-r", metavar="FILE", help="A human translation.")
    ] = None,
    data: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="In place of -s, -t and -r: a table with source and translation, and "
            "optionally reference, system, segment and domain.",
        ),
    ] = None,
    prompt: options.Prompt = None,
    scoring: options.Scoring = None,
    template: options.Template = None,
    docs: Annotated[
        Path | None, Option(metavar="FILE", help="Each segment's domain, one a line.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="SYSTEM", help="Test every other system against this one.")
    ] = None,
    worst: Annotated[
        int, Option(metavar="N", min=0, help="Show the N worst translations.", show_default=False)
    ] = 0,
    segments: options.Segments = None,
    limit: options.Limit = None,
) -> None:
    """Have a model score translations, and rank the systems."""
    from offline_eval.render.gemba import worst_sheet

    result = output.evaluate(
        "gemba",
        offline_eval.gemba,
        shared,
        model=model,
        languages=languages,
        source=source,
        translations=translations or None,
        reference=reference,
        data=data,
        prompt=prompt,
        scoring=scoring,
        template=template,
        docs=docs,
        baseline=baseline,
        segments=segments,
        limit=limit,
    )
    output.show(result, shared, [worst_sheet(result, worst)] if worst and result.items else [])
