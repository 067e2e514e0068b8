"""`dispersion`."""

from collections import Counter
from collections.abc import Sequence
from typing import Unpack

import numpy as np

from offline_eval.api.run import MOST_REPLY_TOKENS, Run, RunOptions, at_least, one_or_many
from offline_eval.dataset import Response
from offline_eval.engine.auxiliary.encoder import check_encoder_installed, encode
from offline_eval.errors import InputError
from offline_eval.library.catalog import DEFAULT_ENCODER
from offline_eval.library.find import Found, find
from offline_eval.library.fingerprint import joint_sha256
from offline_eval.methods.dispersion.asking import (
    TEMPERATURE,
    Asking,
    collect_responses,
    topic_question,
)
from offline_eval.methods.dispersion.embedding import EMBEDDINGS, needs_encoder
from offline_eval.methods.dispersion.evaluate import Counting, measure_dispersion
from offline_eval.readers.responses import read_responses
from offline_eval.readers.text import File, clean
from offline_eval.readers.translations import Lines, lines_of
from offline_eval.request import ModelInfo
from offline_eval.result import Result, Row, model_label, model_settings, short_hash, signature
from offline_eval.stats.spectrum import VARIANCE_SHARE

# An interval needs a few responses, and the time of the count grows with their cube.
FEWEST_RESPONSES, MOST_RESPONSES = 3, 5000


def dispersion(
    models: File | Sequence[File] | None = None,
    topics: str | Sequence[str] | None = None,
    *,
    question: str | None = None,
    responses: Lines | None = None,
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
        counting = _counting(one_or_many(embeddings), center, references, run)
        found_encoder = None
        if needs_encoder(counting.embeddings):
            check_encoder_installed()
            found_encoder = find(encoder or DEFAULT_ENCODER, "encoder")
        asking, infos = None, []
        if responses is not None and not (models or topics or question):
            collected = _given_responses(responses, run)
        elif responses is None and models:
            _check_size(n, "-n")
            questions = _questions(one_or_many(topics), question)
            at_least(1, max_tokens, "--max-tokens", MOST_REPLY_TOKENS)
            asking = Asking(questions, n, max_tokens, run.seed)
            opened = run.models(models)
            collected = collect_responses(opened, asking)
            infos = [model.info for model in opened]
        else:
            raise InputError("Give --model with --topic or --question, or else --responses alone.")
        if run.dry_run:
            return run.estimate(*["the encoder"] * bool(found_encoder))
        vectors: dict[str, np.ndarray] = {}
        cut: list[str] = []
        if found_encoder:
            texts = [*(each.text for each in collected), *(counting.references or [])]
            vectors, cut = encode(found_encoder.path, texts, run.threads)
        summary, warnings = measure_dispersion(collected, counting, vectors)
        items = [
            {
                "model": each.model,
                "topic": each.topic,
                "response": each.text,
                "cut_off": each.cut_off,
            }
            for each in collected
        ]
        settings = _settings(infos, asking, counting, found_encoder)
        line = _signature(infos, settings)
        return run.finish(Result("dispersion", line, settings, summary, items, warnings + cut))


def _counting(embeddings: list[str], center: bool, references: Lines | None, run: Run) -> Counting:
    if not embeddings or not set(embeddings) <= set(EMBEDDINGS):
        raise InputError(f"Unknown embedding in {embeddings}. Use {', '.join(EMBEDDINGS)}.")
    sentences = None
    if references is not None:
        if set(embeddings) == {"sentence"}:
            raise InputError("The sentence embedding uses no references. Drop --references.")
        sentences = list(filter(None, lines_of(references, "the references", run.files)))
        _check_size(len(sentences), "The number of reference sentences")
    return Counting(list(dict.fromkeys(embeddings)), center, sentences)


def _questions(topics: list[str], question: str | None) -> dict[str, str]:
    topics = [clean(topic) for topic in topics]
    if question is None:
        if not topics or not all(topics):
            raise InputError("Give a --topic with some text in it, or your own --question.")
        return {topic: topic_question(topic) for topic in topics}
    if len(topics) > 1 or not clean(question):
        raise InputError("--question needs some text, and takes at most one --topic as its label.")
    return {topics[0] if topics else clean(question): clean(question)}


def _given_responses(given: Lines, run: Run) -> list[Response]:
    responses = read_responses(given, run.files)
    origin = "" if isinstance(given, Sequence) and not isinstance(given, str) else f" in {given}"
    for (model, topic), count in Counter((each.model, each.topic) for each in responses).items():
        _check_size(count, f'The number of responses of {model} on "{topic}"{origin}')
    return responses


def _check_size(count: int, what: str) -> None:
    if not FEWEST_RESPONSES <= count <= MOST_RESPONSES:
        raise InputError(f"{what} is {count}. Give from {FEWEST_RESPONSES} to {MOST_RESPONSES}.")


def _settings(
    models: list[ModelInfo], asking: Asking | None, counting: Counting, encoder: Found | None
) -> Row:
    return {
        "models": [model_settings(model) for model in models],
        "questions": asking and dict(asking.questions),
        "prompt_hash": asking and short_hash(*asking.questions.values()),
        "n": asking and asking.samples,
        "max_tokens": asking and asking.max_tokens,
        "temperature": asking and TEMPERATURE,
        "seed": asking and asking.seed,
        "embeddings": list(counting.embeddings),
        "encoder": encoder and {"name": encoder.name, "sha256": joint_sha256(encoder.files)},
        "references": short_hash(*counting.references) if counting.references else "responses",
        "center": counting.center,
        "variance_share": VARIANCE_SHARE,
    }


def _signature(models: list[ModelInfo], settings: Row) -> str:
    encoder = settings["encoder"]
    parts = {
        "model": model_label(*models),
        "prompt": settings["prompt_hash"],
        "n": settings["n"],
        "sampling": f"temp={TEMPERATURE:g},untruncated" if models else None,
        "max-tokens": settings["max_tokens"],
        "embedding": "+".join(settings["embeddings"]),
        "encoder": encoder and f"{encoder['name']},{encoder['sha256'][:12]}",
        "refs": settings["references"],
        "center": "yes" if settings["center"] else "no",
        "share": f"{VARIANCE_SHARE},squared",
        "seed": settings["seed"],
    }
    return signature("dispersion", parts)
