"""`dispersion`."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from typing import Unpack

from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.engine.auxiliary.encoder import check_encoder_installed, encode
from offline_eval.errors import InputError
from offline_eval.library.catalog import DEFAULT_ENCODER
from offline_eval.library.find import find
from offline_eval.library.fingerprint import joint_sha256
from offline_eval.methods.dispersion import evaluate
from offline_eval.methods.dispersion.asking import (
    TEMPERATURE,
    collect_responses,
    questions_for,
)
from offline_eval.methods.dispersion.embedding import EMBEDDINGS, needs_encoder
from offline_eval.methods.dispersion.limits import check_size, counting_cost
from offline_eval.methods.dispersion.settings import DispersionSettings, EncoderFacts
from offline_eval.readers.in_memory import Table, is_file, one_or_many
from offline_eval.readers.lines import Lines, lines_of
from offline_eval.readers.responses import read_responses
from offline_eval.readers.text import File, clean
from offline_eval.results.notice import Notice, warning
from offline_eval.results.result import model_facts, short_hash
from offline_eval.values.arguments import MOST_REPLY_TOKENS, at_least, check_among
from offline_eval.values.dataset import Response


def dispersion(
    models: File | Sequence[File] | None = None,
    topics: str | Sequence[str] | None = None,
    *,
    question: str | None = None,
    responses: Lines | Table | None = None,
    n: int = 100,
    max_tokens: int = 32,
    embeddings: str | Sequence[str] = "rss",
    encoder: File | None = None,
    references: Lines | None = None,
    center: bool = True,
    **options: Unpack[RunOptions],
) -> Result:
    """Ask each model one opinion question a topic `n` times, and measure how its answers scatter.

    `question` is asked as typed. `responses` are counted as they are, with no model.
    """
    with Run(options) as run:
        models = one_or_many(models, "models")
        topics = one_or_many(topics, "topics")
        chosen = list(dict.fromkeys(one_or_many(embeddings, "embeddings")))
        for embedding in chosen or [""]:
            check_among(EMBEDDINGS, embedding, "embeddings")
        sentences = [] if references is None else _references(references, chosen, run)
        found = None
        facts = None
        if needs_encoder(chosen):
            check_encoder_installed()
            found = find(encoder or DEFAULT_ENCODER, "encoder")
            facts = EncoderFacts(name=found.name, sha256=joint_sha256(found.files))
        against = short_hash(*sentences) if sentences else "responses"
        settings = DispersionSettings(
            embeddings=chosen, encoder=facts, references=against, center=center
        )
        causes: list[Notice] = []
        if responses is not None and not (models or topics or question):
            collected = _given_responses(responses, run)
        elif responses is None and models:
            check_size(n, "`n`")
            questions = questions_for(list(map(clean, topics)), question and clean(question))
            at_least(1, max_tokens, "max_tokens", MOST_REPLY_TOKENS)
            opened = run.models(models)
            settings = dataclasses.replace(
                settings,
                models=[model_facts(model.info) for model in opened],
                questions={**questions},
                prompt_hash=short_hash(*questions.values()),
                n=n,
                max_tokens=max_tokens,
                temperature=TEMPERATURE,
                seed=run.seed,
            )
            collected = collect_responses(opened, settings, causes)
        else:
            raise InputError(
                "Give `models` with `topics` or `question`, or else `responses` alone."
            )
        if run.dry_run:
            return run.estimate(
                "the encoder" if found else None, counting_cost(collected, settings)
            )
        texts = [*(each.text for each in collected), *sentences]
        vectors, cut = encode(found.path, texts, run.threads) if found else ({}, [])
        result = evaluate.dispersion(collected, settings, sentences, vectors)
        result.notices += [*causes, *map(warning, cut)]
        return run.finish(result)


def _references(given: Lines, embeddings: list[str], run: Run) -> list[str]:
    if embeddings == ["sentence"]:
        raise InputError("The sentence embedding uses no references. Drop `references`.")
    sentences = list(filter(None, lines_of(given, "references", run.files)))
    check_size(len(sentences), "The number of reference sentences")
    return sentences


def _given_responses(given: Lines | Table, run: Run) -> list[Response]:
    responses = read_responses(given, run.files)
    origin = f" in {given}" if is_file(given) else ""
    for (model, topic), count in Counter((each.model, each.topic) for each in responses).items():
        check_size(count, f'The number of responses of {model} on "{topic}"{origin}')
    return responses
