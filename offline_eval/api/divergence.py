"""`divergence`."""

import textwrap
from collections.abc import Sequence
from typing import Unpack

from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.errors import InputError
from offline_eval.methods.divergence import evaluate
from offline_eval.methods.divergence.schema import DivergenceSettings
from offline_eval.readers.held import one_or_many
from offline_eval.readers.text import File
from offline_eval.readers.translations import Lines, lines_of
from offline_eval.result import model_facts

_PASSAGE_CHARACTERS = 800
# Each takes about 2 MB, in memory and in the cache.
_MOST_PASSAGES = 400


def divergence(
    models: File | Sequence[File],
    against: File,
    *,
    text: Lines | None = None,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Measure how far each model's predictions are from those of `against`, a better file of it.

    With no `text`, the passages are the replies of `against` to built-in prompts.
    """
    with Run(options) as run:
        texts = (
            None
            if text is None
            else run.sample(_passages(lines_of(text, "text", run.files)), limit)
        )
        if texts is None and limit:
            raise InputError("`limit` takes a sample of `text`. Give both, or neither.")
        if texts and len(texts) > _MOST_PASSAGES:
            raise InputError(
                f"The text has {len(texts):,} passages, over {_MOST_PASSAGES}. Set `limit=100`."
            )
        reference, *others = run.models([against, *one_or_many(models, "models")])
        if not others:
            raise InputError("Give at least one model in `models`, to hold against the reference.")
        for model in others:
            if model.info.vocabulary_hash != reference.info.vocabulary_hash:
                raise InputError(
                    f"{model.info.name} and {reference.info.name} have different vocabularies, so "
                    "their predictions cannot be compared. Give files of one model."
                )
        settings = DivergenceSettings(
            models=[model_facts(model.info) for model in others],
            against=model_facts(reference.info),
            passages="replies" if texts is None else "text",
            kept=min(evaluate.KEPT, reference.info.vocabulary),
            seed=run.seed,
        )
        passages = evaluate.passages_of(reference, texts, settings)
        if run.dry_run:
            evaluate.predictions(reference, others, passages)
            return run.estimate()
        return run.finish(evaluate.divergence(reference, others, passages, settings))


def _passages(lines: Sequence[str]) -> list[str]:
    """Whole lines where they fit, so that a passage starts where a thought does."""
    passages = [""]
    for line in lines:
        for part in textwrap.wrap(line, _PASSAGE_CHARACTERS):
            if passages[-1] and len(passages[-1]) + len(part) >= _PASSAGE_CHARACTERS:
                passages.append("")
            passages[-1] += f"\n{part}" if passages[-1] else part
    return passages
