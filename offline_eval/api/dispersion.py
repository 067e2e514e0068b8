"""`dispersion`."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from typing import Unpack

from offline_eval.api.result import Result
from offline_eval.api.run import MOST_REPLY_TOKENS, Run, RunOptions, at_least, check_among
from offline_eval.dataset import Response
from offline_eval.engine.auxiliary.encoder import check_encoder_installed, encode
from offline_eval.errors import InputError
from offline_eval.library.catalog import DEFAULT_ENCODER
from offline_eval.library.find import find
from offline_eval.library.fingerprint import joint_sha256
from offline_eval.methods.dispersion import evaluate
from offline_eval.methods.dispersion.asking import (
    TEMPERATURE,
    collect_responses,
    topic_question,
)
from offline_eval.methods.dispersion.embedding import EMBEDDINGS, needs_encoder
from offline_eval.methods.dispersion.settings import DispersionSettings, EncoderFacts
from offline_eval.notice import Notice, warning
from offline_eval.readers.held import Table, is_file, one_or_many
from offline_eval.readers.responses import read_responses
from offline_eval.readers.text import File, clean
from offline_eval.readers.translations import Lines, lines_of
from offline_eval.request import Cost
from offline_eval.result import model_facts, short_hash
from offline_eval.stats.spectrum import seconds_to_count

# An interval needs a few responses, and the time of the count grows with their cube.
FEWEST_RESPONSES, MOST_RESPONSES = 3, 5000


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
        models, topics = one_or_many(models, "models"), one_or_many(topics, "topics")
        chosen = list(dict.fromkeys(one_or_many(embeddings, "embeddings")))
        for embedding in chosen or [""]:
            check_among(EMBEDDINGS, embedding, "embeddings")
        sentences = [] if references is None else _references(references, chosen, run)
        found, facts = None, None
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
            _check_size(n, "`n`")
            questions = _questions(topics, question)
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
                "the encoder" if found else None, _counting_cost(collected, settings)
            )
        texts = [*(each.text for each in collected), *sentences]
        vectors, cut = encode(found.path, texts, run.threads) if found else ({}, [])
        result = evaluate.dispersion(collected, settings, sentences, vectors)
        result.notices += [*causes, *map(warning, cut)]
        return run.finish(result)


def _counting_cost(responses: Sequence[Response], settings: DispersionSettings) -> Cost | None:
    sizes = Counter((each.model, each.topic) for each in responses).values()
    seconds = len(settings.embeddings) * seconds_to_count(list(sizes))
    if settings.models and seconds < 1:
        return None
    return Cost(
        model="counting",
        requests=0,
        in_journal=None,
        prompt_tokens=0,
        reply_tokens=0,
        memory=0,
        seconds=round(seconds, 1),
    )


def _references(given: Lines, embeddings: list[str], run: Run) -> list[str]:
    if embeddings == ["sentence"]:
        raise InputError("The sentence embedding uses no references. Drop `references`.")
    sentences = list(filter(None, lines_of(given, "references", run.files)))
    _check_size(len(sentences), "The number of reference sentences")
    return sentences


def _questions(topics: list[str], question: str | None) -> dict[str, str]:
    topics = [clean(topic) for topic in topics]
    if question is None:
        if not topics or not all(topics):
            raise InputError("Give `topics` with some text in it, or your own `question`.")
        return {topic: topic_question(topic) for topic in topics}
    if len(topics) > 1 or not clean(question):
        raise InputError("`question` needs some text, and takes at most one topic as its label.")
    return {topics[0] if topics else clean(question): clean(question)}


def _given_responses(given: Lines | Table, run: Run) -> list[Response]:
    responses = read_responses(given, run.files)
    origin = f" in {given}" if is_file(given) else ""
    for (model, topic), count in Counter((each.model, each.topic) for each in responses).items():
        _check_size(count, f'The number of responses of {model} on "{topic}"{origin}')
    return responses


def _check_size(count: int, what: str) -> None:
    if not FEWEST_RESPONSES <= count <= MOST_RESPONSES:
        raise InputError(f"{what} is {count}. Give from {FEWEST_RESPONSES} to {MOST_RESPONSES}.")
