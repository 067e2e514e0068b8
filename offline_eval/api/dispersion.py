"""`dispersion`."""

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
from offline_eval.library.folders import is_folder, usable_models
from offline_eval.methods.dispersion import evaluate
from offline_eval.methods.dispersion.asking import Asking, Collected
from offline_eval.methods.dispersion.embedding import EMBEDDINGS, needs_encoder
from offline_eval.methods.dispersion.limits import check_size, counting_cost
from offline_eval.methods.dispersion.settings import DispersionSettings, EncoderFacts
from offline_eval.readers.in_memory import Table, is_file, one_or_many
from offline_eval.readers.lines import Lines, lines_of
from offline_eval.readers.responses import read_responses
from offline_eval.readers.text import File, clean
from offline_eval.results.notice import warning
from offline_eval.results.result import short_hash
from offline_eval.text.words import listing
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
    control: bool = True,
    **options: Unpack[RunOptions],
) -> Result:
    """Ask each model for an opinion `n` times a topic, and measure how its answers scatter.

    `control` asks the same of made-up topics. `question` is filled in where it holds {topic}, and
    otherwise asked as typed. `responses` are counted as they are, with no model.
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
        asking = None
        if responses is not None and not (models or topics or question):
            collected = Collected(_given_responses(responses, run))
        elif responses is None and models:
            check_size(n, "`n`")
            at_least(1, max_tokens, "max_tokens", MOST_REPLY_TOKENS)
            asking = Asking(
                list(map(clean, topics)),
                question and clean(question),
                n=n,
                max_tokens=max_tokens,
                control=control,
                seed=run.seed,
            )
            opened = run.models(_with_folders(models, run))
            settings = asking.settings(opened, settings)
            collected = asking.collect(opened)
        else:
            raise InputError(
                "Give `models` with `topics` or `question`, or else `responses` alone."
            )
        if run.dry_run:
            return run.estimate(
                "the encoder" if found else None, counting_cost(collected.responses, settings)
            )
        texts = [each.text for each in [*collected.responses, *collected.on_controls]]
        vectors, cut = encode(found.path, texts + sentences, run.threads) if found else ({}, [])
        result = evaluate.dispersion(
            collected.responses, settings, sentences, vectors, collected.on_controls
        )
        result.notices += [*collected.notices, *map(warning, cut)]
        if asking:
            result.run["prompts"] = {**asking.prompts}
        return run.finish(result)


def _with_folders(models: list[File], run: Run) -> list[File]:
    if not any(map(is_folder, models)):
        return models
    if not (usable := usable_models(models, run.find_model, run.warnings)):
        names = listing(list(map(str, models)))
        raise InputError(" ".join([f"There is no chat model in {names}.", *run.warnings]))
    return usable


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
