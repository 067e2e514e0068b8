"""`meta`."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from offline_eval.api.result import Result, checked
from offline_eval.api.run import Run, one_or_many
from offline_eval.dataset import ScoreSet
from offline_eval.errors import InputError
from offline_eval.methods.gemba.evaluate import score_set
from offline_eval.methods.gemba.ranking import compared_items
from offline_eval.methods.meta import evaluate
from offline_eval.methods.meta.settings import MetaSettings
from offline_eval.readers.scores import read_scores
from offline_eval.readers.text import File
from offline_eval.readers.translations import distinct_names


def meta(
    human: File | Sequence[File],
    metric: File | Sequence[File],
    *,
    exclude: str | Sequence[str] = (),
    lower_is_better: File | Sequence[File] = (),
    seed: int = 0,
    encoding: str | None = None,
) -> Result:
    """Hold metrics against human ratings. Both are .seg.score files, or saved GEMBA results.

    `lower_is_better` names those of the files that hold penalties or error rates.
    """
    with Run({"seed": seed, "encoding": encoding}) as run:
        humans = [_read(Path(path), run) for path in one_or_many(human, "human")]
        metrics = _told_apart([_read(Path(path), run) for path in one_or_many(metric, "metric")])
        if not humans or not metrics:
            raise InputError("Give at least one `human` file and one `metric` file.")
        reversed_files = {
            str(Path(path)) for path in one_or_many(lower_is_better, "lower_is_better")
        }
        if unknown := reversed_files - {each.origin for each in humans + metrics}:
            raise InputError(
                f"`lower_is_better` names {min(unknown)}, which is no file of this run."
            )
        negated = [each.name for each in humans + metrics if each.origin in reversed_files]
        humans, metrics = (
            [each.negated() if each.origin in reversed_files else each for each in side]
            for side in (humans, metrics)
        )
        settings = MetaSettings(lower_is_better=negated, seed=seed)
        return run.finish(evaluate.meta(humans, metrics, one_or_many(exclude, "exclude"), settings))


def _read(path: Path, run: Run) -> ScoreSet:
    if path.suffix.lower() != ".json":
        return read_scores(path, run.files)
    result = checked(Result.load(path), str(path))
    if result.method != "gemba":
        raise InputError(f"{path} is a result of {result.method}. Give a result of gemba.")
    if result.settings.stop:
        shared = compared_items(result.items)[1]
        result.items = [item for item in result.items if item["segment"] in shared]
        run.files.warnings.append(
            f"{path} stopped early. Only the {len(shared):,} segments of all systems count."
        )
    return score_set(result, str(path))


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
