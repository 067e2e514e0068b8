from pathlib import Path
from typing import Annotated

from typer import Option

from offline_eval.cli import options, output


@options.with_shared_options
def dispersion(
    shared: options.WithEngine,
    models: Annotated[
        list[str] | None,
        Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="A GGUF file, a folder of them, or a model's name. Repeat it to compare models.",
        ),
    ] = None,
    topics: Annotated[
        list[str] | None,
        Option("--topic", metavar="TEXT", help="A field of knowledge. Repeat it for more topics."),
    ] = None,
    question: Annotated[
        str | None, Option(metavar="TEXT", help="Your own opinion question. {topic} is filled in.")
    ] = None,
    responses: Annotated[
        Path | None,
        Option(metavar="FILE", help="Responses made elsewhere: one per line, or a table."),
    ] = None,
    n: Annotated[
        int, Option("--samples", "-n", metavar="N", help="Responses for each model and topic.")
    ] = 100,
    max_tokens: Annotated[int, Option(metavar="N", help="The most tokens in a response.")] = 32,
    embeddings: Annotated[
        list[str] | None,
        Option(
            "--embedding",
            metavar="NAME",
            help="How responses are compared: rss, rss-semantic or sentence. Can be repeated.",
            show_default="rss",
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(
            metavar="NAME|DIR",
            help="The sentence encoder for rss-semantic and sentence.",
            show_default="minilm",
        ),
    ] = None,
    references: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Sentences that rss compares each response with.",
            show_default="the responses",
        ),
    ] = None,
    no_center: Annotated[
        bool, Option("--no-center", help="Do not centre the embeddings before counting.")
    ] = False,
    no_control: Annotated[
        bool, Option("--no-control", help="Do not ask about made-up topics.")
    ] = False,
) -> None:
    """Find which model knows a topic, with no data set."""
    output.evaluate("dispersion", **locals())
