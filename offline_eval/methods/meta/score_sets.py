"""`meta` on score files and results: which scores count, under which name and sign."""

import dataclasses
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.methods.gemba.items import Gemba
from offline_eval.methods.gemba.ranking import compared_items
from offline_eval.methods.gemba.score_files import score_set
from offline_eval.methods.meta.evaluate import Meta, meta
from offline_eval.methods.meta.evidence import Evidence
from offline_eval.methods.meta.settings import MetaSettings
from offline_eval.text.names import distinct_names
from offline_eval.values.dataset import ScoreSet


def against_scores(
    humans: list[ScoreSet],
    metrics: list[ScoreSet],
    exclude: Sequence[str],
    penalty_files: Collection[str],
    evidence: Evidence,
    seed: int,
) -> Meta:
    if not humans or not metrics:
        raise InputError("Give at least one `human` file and one `metric` file.")
    metrics = _told_apart(metrics)
    check_files_of_run(penalty_files, [each.origin for each in humans + metrics])
    negated = [each.name for each in humans + metrics if each.origin in penalty_files]
    humans = [each.negated() if each.origin in penalty_files else each for each in humans]
    metrics = [each.negated() if each.origin in penalty_files else each for each in metrics]
    names = {each.origin: each.name for each in humans + metrics}
    settings = MetaSettings(
        lower_is_better=negated,
        seed=seed,
        fitted_on=[names[origin] for origin in evidence.fitted_on],
        learned_nothing=[names[origin] for origin in evidence.learned_nothing],
    )
    result = meta(humans, metrics, exclude, settings)
    result.notices += evidence.notices
    return result


def check_files_of_run(penalty_files: Collection[str], files: Collection[str]) -> None:
    if unknown := set(penalty_files) - set(files):
        raise InputError(f"`lower_is_better` names {min(unknown)}, which is no file of this run.")


def scores_of(result: Gemba, origin: str, evidence: Evidence, warnings: list[str]) -> ScoreSet:
    if result.method != "gemba":
        raise InputError(f"{origin} is a result of {result.method}. Give a result of gemba.")
    if result.settings.stop:
        _, shared = compared_items(result.items)
        result.items = [item for item in result.items if item["segment"] in shared]
        warnings.append(
            f"{origin} stopped early. Only the {len(shared):,} segments of all systems count."
        )
    usable = evidence.usable_scores(origin, result, result.items)
    for item, score in zip(result.items, usable, strict=True):
        item["score"] = score
    return score_set(result, origin)


def _told_apart(metrics: list[ScoreSet]) -> list[ScoreSet]:
    """Two runs of one judge on one pair, say with two templates, go by their files' names."""
    seen = Counter((metric.name, metric.pair) for metric in metrics)
    named = list(metrics)
    clashes = [key for key, count in seen.items() if count > 1]
    for clash in clashes:
        indices = [i for i, metric in enumerate(metrics) if (metric.name, metric.pair) == clash]
        paths = [Path(metrics[index].origin) for index in indices]
        labels = distinct_names(paths, [path.stem for path in paths])
        for index, label in zip(indices, labels, strict=True):
            named[index] = dataclasses.replace(metrics[index], name=f"{clash[0]} ({label})")
    return named
