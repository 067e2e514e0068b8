from pathlib import Path
from typing import Annotated

from typer import Option

import offline_eval
from offline_eval.cli import options, output


@options.with_shared_options
def dispersion(
    shared: options.WithEngine,
    models: options.Models = None,
    topic: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A field of knowledge. Repeat it.")
    ] = None,
    question: Annotated[
        str | None, Option(metavar="TEXT", help="Your own opinion question, asked as typed.")
    ] = None,
    responses: Annotated[
        Path | None,
        Option(metavar="FILE", help="Count these, with no model: one a line, or a table."),
    ] = None,
    samples: Annotated[
        int, Option("--samples", "-n", metavar="N", help="Responses for each model and topic.")
    ] = 100,
    max_tokens: Annotated[int, Option(metavar="N", help="The longest response.")] = 32,
    embedding: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="rss, rss-semantic or sentence. Repeat it.", show_default="rss"
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME|DIR", help="For rss-semantic and sentence.", show_default="minilm"),
    ] = None,
    references: Annotated[
        Path | None,
        Option(metavar="FILE", help="Reference sentences for rss.", show_default="the responses"),
    ] = None,
    no_center: Annotated[
        bool, Option("--no-center", help="Do not subtract the columns' means.")
    ] = False,
) -> None:
    """Find which model knows a topic, with no data set."""
    result = output.evaluate(
        "dispersion",
        offline_eval.dispersion,
        shared,
        models=models,
        topics=topic,
        question=question,
        responses=responses,
        n=samples,
        max_tokens=max_tokens,
        embeddings=embedding or "rss",
        encoder=encoder,
        references=references,
        center=not no_center,
    )
    output.show(result, shared)
