"""Match metric scores with human scores: by language pair, by system and by segment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from offline_eval.errors import InputError
from offline_eval.results.notice import Notice, warning
from offline_eval.text.words import listing
from offline_eval.values.ratings import ScoreSet
from offline_eval.values.translations import Hypothesis

UNKNOWN_PAIR = "unnamed pair"


@dataclass(frozen=True)
class Scores:
    segments: np.ndarray  # systems by segments, NaN where there is no score
    systems: np.ndarray


@dataclass(frozen=True)
class Aligned:
    """One language pair, on the systems and the segments that every score set covers."""

    pair: str
    systems: list[str]
    covered: np.ndarray
    human: Scores
    metrics: dict[str, Scores]
    hypotheses: tuple[Hypothesis, ...]


def align(
    humans: Sequence[ScoreSet], metrics: Sequence[ScoreSet], exclude: Sequence[str]
) -> tuple[list[Aligned], list[Notice]]:
    groups = _by_pair(humans, metrics)
    excluded = _exclusions(exclude, groups)
    notices: list[Notice] = []
    aligned = [
        _align_pair(pair, human, of_metrics, excluded[pair], notices)
        for pair, (human, *of_metrics) in groups.items()
    ]
    return aligned, notices


def from_matrix(segments: np.ndarray) -> Scores:
    return Scores(segments, np.nanmean(segments, axis=1))


def _by_pair(humans: Sequence[ScoreSet], metrics: Sequence[ScoreSet]) -> dict[str, list[ScoreSet]]:
    """For each pair, the human scores and then the metrics'."""
    everything = [*humans, *metrics]
    rated = [each.pair for each in humans if each.pair]
    pairs = {each.pair: _rated_pair(each.pair, rated) for each in everything if each.pair}
    named = set(pairs.values())
    sole = next(iter(named), UNKNOWN_PAIR) if len(humans) == 1 and len(named) <= 1 else None
    groups: dict[str, list[ScoreSet]] = {}
    for index, each in enumerate(everything):
        pair = pairs[each.pair] if each.pair else sole
        if pair is None:
            raise InputError(
                f"Cannot tell the language pair of {each.origin}. "
                "Put the pair, such as en-de, in the name of the file or of its folder."
            )
        if index < len(humans) and pair in groups:
            raise InputError(f"{each.origin} is a second `human` file for {pair}. Give one.")
        if index >= len(humans) and pair not in groups:
            raise InputError(f"{each.origin} is for {pair}, and no `human` file is. Add one.")
        groups.setdefault(pair, []).append(each)
    for pair, (_, *of_metrics) in groups.items():
        names = [each.name for each in of_metrics]
        for name in dict.fromkeys(each.name for each in metrics):
            if names.count(name) != 1:
                raise InputError(
                    f"The metric {name} has {names.count(name)} files for {pair}, and needs one "
                    "for each `human` pair. Files of one metric must share their name."
                )
    return groups


def _languages(pair: str) -> str:
    """en:sr-Latn is en-sr."""
    return "-".join(side.partition("-")[0] for side in pair.split(":")) if ":" in pair else pair


def _rated_pair(pair: str, rated: Sequence[str]) -> str:
    """en-cs stands for en:cs-CZ, and the reverse, where it can stand for no other."""
    alike = {each for each in rated if pair == _languages(each) or each == _languages(pair)}
    return alike.pop() if pair not in rated and len(alike) == 1 else pair


def _exclusions(exclude: Sequence[str], groups: dict[str, list[ScoreSet]]) -> dict[str, set[str]]:
    excluded: dict[str, set[str]] = {pair: set() for pair in groups}
    for rule in exclude:
        spelled = "_".join(rule.split())
        hits = [
            (pair, system)
            for pair, sets in groups.items()
            for system in {system for each in sets for system in each.segments}
            if spelled in (system, f"{pair}:{system}", f"{_languages(pair)}:{system}")
        ]
        if not hits:
            known = sorted({name for sets in groups.values() for name in sets[0].segments})
            raise InputError(
                f"`exclude` {rule} matches no system. Write SYSTEM or PAIR:SYSTEM, with a pair "
                f"from {', '.join(groups)} and a system from {listing(known, 30)}."
            )
        for pair, system in hits:
            excluded[pair].add(system)
    return excluded


def _align_pair(
    pair: str, human: ScoreSet, metrics: list[ScoreSet], excluded: set[str], notices: list[Notice]
) -> Aligned:
    systems = _common_systems(pair, human, metrics, excluded, notices)
    people = _matrix(human, systems)
    matrices = [_matrix(metric, systems) for metric in metrics]
    for metric, matrix in zip(metrics, matrices, strict=True):
        if matrix.shape != people.shape:
            raise InputError(
                f"{metric.origin} has {matrix.shape[1]} segments for each system, and "
                f"{human.origin} has {people.shape[1]}. Score the same test set, whole or on "
                "the same sample."
            )
    # A run on a sample scores only some segments, and all rows must stand on the same ones.
    covered = np.logical_and.reduce([~np.isnan(matrix).all(axis=0) for matrix in matrices])
    rated = ~np.isnan(people).all(axis=0)
    whole = not (rated & ~covered).any()
    if not whole:
        notices.append(
            warning(
                f"{pair}: all rows use the {(rated & covered).sum()} of {rated.sum()} rated "
                "segments that every metric has scored. Systems get their mean there."
            )
        )
    kept = np.full(len(covered), True) if whole else covered
    scores = [
        _scores(each, matrix[:, kept], systems, whole)
        for each, matrix in zip([human, *metrics], [people, *matrices], strict=True)
    ]
    by_name = {metric.name: each for metric, each in zip(metrics, scores[1:], strict=True)}
    texts = [metric.hypotheses for metric in metrics if metric.hypotheses]
    fullest = max(texts, key=lambda each: each[0].reference is not None, default=())
    return Aligned(pair, systems, np.flatnonzero(kept), scores[0], by_name, fullest)


def _common_systems(
    pair: str, human: ScoreSet, metrics: list[ScoreSet], excluded: set[str], notices: list[Notice]
) -> list[str]:
    scored = [
        {system for system, values in each.segments.items() if set(values) != {None}} - excluded
        for each in (human, *metrics)
    ]
    common = set.intersection(*scored)
    if unmatched := sorted(set.union(*scored) - common):
        text = f"{pair}: left out, since a file has no scores for them: $systems."
        notices.append(warning(text, systems=unmatched))
    # mt-metrics-eval ends a metric's name with the references that it saw.
    references = {name for each in metrics for name in each.name.split("-")[-1].split(".")}
    if seen_as_reference := sorted(name for name in common & references if name.startswith("ref")):
        text = f"{pair}: left out, as a metric's own reference: $systems."
        notices.append(warning(text, systems=seen_as_reference))
    systems = sorted(common - set(seen_as_reference))
    if len(systems) < 2:
        raise InputError(
            f"{human.origin} and {listing([each.origin for each in metrics])} have "
            f"{len(systems)} systems in common, and two are needed. Name the systems as the human "
            f"file does: {listing(sorted(scored[0]))}."
        )
    return systems


def _matrix(scores: ScoreSet, systems: list[str]) -> np.ndarray:
    return np.array([scores.segments[system] for system in systems], float)


def _scores(origin: ScoreSet, matrix: np.ndarray, systems: list[str], whole: bool) -> Scores:
    for system, row in zip(systems, matrix, strict=True):
        if np.isnan(row).all():
            raise InputError(
                f"{origin.origin} has no score for {system} on the segments that all files "
                f"share. Pass `exclude={system!r}`, or score the same segments with each metric."
            )
    if not whole or origin.systems is None:
        return from_matrix(matrix)
    given = np.array([origin.systems.get(system, math.nan) for system in systems], float)
    if np.isnan(given).any():
        raise InputError(
            f"The .sys.score file beside {origin.origin} has no score for "
            f"{systems[int(np.isnan(given).argmax())]}. Add it, or remove that file."
        )
    return Scores(matrix, given)
