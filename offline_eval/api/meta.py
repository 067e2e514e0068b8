"""`meta`."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from offline_eval.api.run import Run, one_or_many
from offline_eval.dataset import ScoreSet
from offline_eval.errors import InputError
from offline_eval.methods.meta import evaluate
from offline_eval.readers.scores import read_scores
from offline_eval.readers.text import File
from offline_eval.readers.translations import distinct_names
from offline_eval.result import Result


def meta(
    human: File | Sequence[File],
    metric: File | Sequence[File],
    *,
    exclude: str | Sequence[str] = (),
    seed: int = 0,
    encoding: str | None = None,
) -> Result:
    """Hold metrics against human ratings. Both are .seg.score files, or saved GEMBA results."""
    with Run({"seed": seed, "encoding": encoding}) as run:
        humans = [read_scores(path, run.files) for path in one_or_many(human)]
        metrics = [read_scores(path, run.files) for path in one_or_many(metric)]
        if not humans or not metrics:
            raise InputError("Give at least one --human file and one --metric file.")
        return run.finish(evaluate.meta(humans, _told_apart(metrics), one_or_many(exclude), seed))


def _told_apart(metrics: list[ScoreSet]) -> list[ScoreSet]:
    """Two runs of one judge on one pair, say with two templates, go by their files' names."""
    seen = Counter((metric.name, metric.pair) for metric in metrics)
    named = list(metrics)
    for clash in (key for key, count in seen.items() if count > 1):
        indices = [i for i, metric in enumerate(metrics) if (metric.name, metric.pair) == clash]
        paths = [Path(metrics[index].origin) for index in indices]
        labels = distinct_names(paths, [path.stem for path in paths])
        for index, label in zip(indices, labels, strict=True):
            named[index] = dataclasses.replace(metrics[index], name=f"{clash[0]} ({label})")
    return named
