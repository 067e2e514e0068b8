"""The options of `dispersion`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from offline_eval.values.options import (
    EMBEDDING,
    MOST_REPLY_TOKENS,
    File,
    Files,
    Lines,
    Option,
    Rows,
    Texts,
)
from offline_eval.values.shared_options import RunOptions


@dataclass(frozen=True)
class DispersionOptions(RunOptions):
    """Find which model knows a topic, with no data set."""

    models: Annotated[
        Files | None,
        Option(
            "A GGUF file, a folder of them, or a model's name. Repeat it to compare models.",
            "MODEL",
            "--model -m",
            repeats=True,
        ),
    ] = None
    topics: Annotated[
        Texts | None,
        Option("A field of knowledge. Repeat it for more topics.", "TEXT", "--topic", repeats=True),
    ] = None
    _: KW_ONLY
    question: Annotated[
        str | None, Option("Your own opinion question. {topic} is filled in.", "TEXT")
    ] = None
    responses: Annotated[
        Lines | Rows | None, Option("Responses made elsewhere: one per line, or a table.", "FILE")
    ] = None
    n: Annotated[int, Option("Responses for each model and topic.", "N", "--samples -n")] = 100
    max_tokens: Annotated[
        int, Option("The most tokens in a response.", "N", least=1, most=MOST_REPLY_TOKENS)
    ] = 32
    control: Annotated[bool, Option("Do not ask about made-up topics.")] = True
    embeddings: Annotated[
        Texts,
        Option(
            "How responses are compared: rss, rss-semantic or sentence. Can be repeated.",
            "NAME",
            "--embedding",
            repeats=True,
            usual="rss",
            panel=EMBEDDING,
        ),
    ] = "rss"
    encoder: Annotated[
        File | None,
        Option(
            "The sentence encoder for rss-semantic and sentence.",
            "NAME|DIR",
            usual="minilm",
            panel=EMBEDDING,
        ),
    ] = None
    references: Annotated[
        Lines | None,
        Option(
            "Sentences that rss compares each response with.",
            "FILE",
            usual="the responses",
            panel=EMBEDDING,
        ),
    ] = None
    center: Annotated[
        bool, Option("Do not centre the embeddings before counting.", panel=EMBEDDING)
    ] = True
