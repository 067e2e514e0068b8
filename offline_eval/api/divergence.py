"""`divergence`."""

from collections.abc import Sequence
from typing import Unpack

from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.errors import InputError
from offline_eval.methods.divergence import evaluate
from offline_eval.readers.in_memory import one_or_many
from offline_eval.readers.lines import Lines, lines_of
from offline_eval.readers.text import File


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
        texts = None
        if text is not None:
            texts = evaluate.sample_passages(lines_of(text, "text", run.files), limit, run.seed)
        elif limit:
            raise InputError("`limit` takes a sample of `text`. Give both, or neither.")
        reference, *others = run.models([against, *one_or_many(models, "models")])
        settings = evaluate.settings_for(reference, others, texts is not None, run.seed)
        passages = evaluate.passages_of(reference, texts, settings)
        if run.dry_run:
            evaluate.predictions(reference, others, passages)
            return run.estimate()
        return run.finish(evaluate.divergence(reference, others, passages, settings))
