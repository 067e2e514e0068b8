"""What real errors score, when the head has not seen them: its thresholds, and its languages."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.heads.short import ShortSet
from offline_eval.judge import features
from offline_eval.methods.fit.rows import Reading
from offline_eval.methods.triage.thresholds import RatingScale, has_major_error
from offline_eval.stats.grouping import grouped
from offline_eval.text.locales import base_language
from offline_eval.values.head import Head, judged_language
from offline_eval.values.ratings import RatedSet
from offline_eval.values.request import Model
from offline_eval.values.translations import Hypothesis, LanguagePair

MQM = RatingScale(-5)
# An AUC below this is too near to guessing to ship anything by.
_LEAST_AUC = 0.6
_RESAMPLES = 200


class Case(NamedTuple):
    """A translation that people found to have a major error, or not to."""

    name: str
    languages: LanguagePair
    hypothesis: Hypothesis
    major: bool
    score: float
    stands_for: float = 1.0


def short_cases(model: Model, head: Head, short: ShortSet, reported: bool | None) -> list[Case]:
    """`reported` picks one half of the set. The states are read with no probe, for any head."""
    reading = Reading.of(model.info, head)
    requests = [
        features.request(reading.prompt, row.hypothesis, short.languages, reading.layers)
        for row in short.rows
    ]
    sums = model.embed(requests, f"reading {short.name}", lambda s: features.summed(head, s))
    return [
        Case(
            short.name,
            short.languages,
            row.hypothesis,
            row.major,
            head.estimate(features.root_of(head, row.hypothesis, states)),
            row.stands_for,
        )
        for row, states in zip(short.rows, sums, strict=True)
        if row.major is not None and reported in (None, row.is_reported)
    ]


def fitted_cases(
    sets: Sequence[RatedSet], held_out: np.ndarray, pools: Sequence[str], shorts: Sequence[ShortSet]
) -> Iterator[Case]:
    """By their scores in cross-validation. `pools` names the first of the `sets`."""
    rows = [(place, each, row) for place, each in enumerate(sets) for row in each.rows]
    scores = {}
    for (place, each, row), score in zip(rows, held_out, strict=True):
        hypothesis = row.hypothesis
        scores[hypothesis.source, hypothesis.translation] = score
        if row.by_people and hypothesis.reference is None:
            yield Case(pools[place], each.languages, hypothesis, has_major_error(row, MQM), score)
    for short in shorts:
        for hypothesis, _, major, stands_for in short.rows:
            if major is not None:
                score = scores[hypothesis.source, hypothesis.translation]
                yield Case(short.name, short.languages, hypothesis, major, score, stands_for)


def percentiles(cases: Sequence[Case]) -> tuple[float, ...]:
    """From 1 to 99, of what errors score. It prints how each set does when it is left out."""
    errors = grouped((case for case in cases if case.major), lambda case: case.name)
    by_set = {name: np.array([case.score for case in own]) for name, own in errors.items()}
    for name, scores in by_set.items():
        others = _strictest([each for other, each in by_set.items() if other != name])
        missed = np.mean(scores > others[89])
        print(f"  {name}, {len(scores)} errors: the others' threshold for 10% misses {missed:.1%}")
    return tuple(_strictest(list(by_set.values())).round(3).tolist())


def _strictest(by_set: Sequence[np.ndarray]) -> np.ndarray:
    """The next set may be as hard as the hardest of these."""
    return np.max([np.percentile(scores, range(1, 100)) for scores in by_set], axis=0)


def auc(cases: Sequence[Case]) -> float:
    """The chance that a good translation outscores one with a major error."""
    is_good = [not case.major for case in cases]
    weights = [case.stands_for for case in cases]
    return roc_auc_score(is_good, [case.score for case in cases], sample_weight=weights)


def auc_interval(cases: Sequence[Case]) -> np.ndarray:
    """At 95%, from resamples of the sources."""
    sources = list(grouped(cases, lambda case: case.hypothesis.source).values())
    draws = np.random.default_rng(0).integers(len(sources), size=(_RESAMPLES, len(sources)))
    samples = ([case for index in draw for case in sources[index]] for draw in draws)
    return np.percentile([auc(sample) for sample in samples], [2.5, 97.5])


def by_language(cases: Sequence[Case]) -> dict[str, list[Case]]:
    return grouped(cases, lambda case: base_language(judged_language(case.languages).tag))


def languages_shown(cases: Sequence[Case]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those in which the judge works, and those in which it does not. Others cannot be told."""
    works = []
    fails = []
    for language, own in sorted(by_language(cases).items()):
        low, high = auc_interval(own)
        errors = sum(case.major for case in own)
        print(f"  {language}: {errors} errors, AUC {auc(own):.2f} ({low:.2f} to {high:.2f})")
        if low > _LEAST_AUC:
            works.append(language)
        elif high < _LEAST_AUC:
            fails.append(language)
    return tuple(works), tuple(fails)
