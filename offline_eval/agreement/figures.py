"""Each metric's agreement with people, by language pair and pooled."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from offline_eval.agreement.alignment import Aligned, Scores, align
from offline_eval.agreement.result import (
    AgreementFigures,
    Coverage,
    Lead,
    Meta,
    MetaSettings,
    MetricRow,
    SegmentItem,
)
from offline_eval.agreement.score_sets import baselines
from offline_eval.results.notice import Notice, caveat, notice, warning
from offline_eval.results.result import Result
from offline_eval.stats import metric_agreement as agreement
from offline_eval.stats.intervals import ALPHA, Interval, Z, clipped
from offline_eval.stats.metric_agreement import Estimate
from offline_eval.text.names import short_hash
from offline_eval.text.words import counted
from offline_eval.values.ratings import ScoreSet
from offline_eval.values.request import stable_seed

_FEW_SEGMENTS = 20
_CLEARLY_REVERSED = -0.3


class _Measured(NamedTuple):
    estimates: dict[str, Estimate]
    counts: dict[str, int]
    details: dict[str, float | None]
    # acc_eq* of each segment, or NaN.
    by_segment: np.ndarray


def meta(
    humans: Sequence[ScoreSet],
    metrics: Sequence[ScoreSet],
    exclude: Sequence[str],
    settings: MetaSettings,
) -> Meta:
    pairs, notices = align(humans, metrics, exclude)
    given = list(dict.fromkeys(metric.name for metric in metrics))
    measured: dict[str, dict[str, _Measured]] = {name: {} for name in given}
    for aligned in pairs:
        size = aligned.human.segments.shape[1]
        weights = agreement.resampling_weights(size, stable_seed(settings.seed, aligned.pair))
        simple = {
            f"{name} (baseline)" if name in given else name: scores
            for name, scores in baselines(aligned).items()
        }
        for name, scores in (aligned.metrics | simple).items():
            one = measure(aligned.human, scores, weights, settings.seed)
            measured.setdefault(name, {})[aligned.pair] = one
        notices += _notices(aligned, {name: measured[name][aligned.pair] for name in given})
    pooled = {
        name: _pool(list(by_pair.values()))
        for name, by_pair in measured.items()
        if len(by_pair) == len(pairs)
    }
    summary = []
    for name, total in pooled.items():
        by_pair = {pair: _figures(one) for pair, one in measured[name].items()}
        whole = {
            "metric": name,
            "baseline": name not in given,
            **_figures(total),
            "by_pair": by_pair,
        }
        summary.append(cast(MetricRow, whole))
    for row in summary[: len(given)]:
        metric = pooled[row["metric"]]
        others = {name: total for name, total in pooled.items() if name not in given}
        row["acc_eq_leads"] = {name: _lead("acc_eq", metric, each) for name, each in others.items()}
        row["spa_leads"] = {name: _lead("spa", metric, each) for name, each in others.items()}
    items = [
        SegmentItem(metric=name, pair=each.pair, segment=int(index) + 1, acc_eq=float(share))
        for name in pooled
        for each in pairs
        for index, share in zip(each.covered, measured[name][each.pair].by_segment, strict=True)
        if not math.isnan(share)
    ]
    ratings = (
        f"{each.pair} {each.covered.tolist()} {each.human.segments.tolist()}" for each in pairs
    )
    coverage = {aligned.pair: _coverage(aligned) for aligned in pairs}
    settings = dataclasses.replace(settings, pairs=coverage, ratings_hash=short_hash(*ratings))
    return Result("meta", settings, summary, items, notices)


def measure(human: Scores, metric: Scores, weights: np.ndarray, seed: int) -> _Measured:
    people = human.segments
    scores = metric.segments
    resampled = [
        # Centred on the system scores as given, which need not be the segments' means.
        agreement.system_means(side.segments, weights) + side.systems - np.nanmean(side.segments, 1)
        for side in (human, metric)
    ]
    pairs = math.comb(len(people), 2)
    agree = int(agreement.pairs_agreeing(human.systems, metric.systems))
    calibrated = agreement.tie_calibrated_accuracy(people, scores, weights)
    spa, spa_segments = agreement.soft_pairwise_accuracy(people, scores, weights, seed)
    both = ~np.isnan(people + scores)
    estimates = {
        "accuracy": Estimate(agree / pairs, agreement.pairs_agreeing(*resampled) / pairs),
        "pearson": Estimate(
            float(agreement.pearson(human.systems, metric.systems)), agreement.pearson(*resampled)
        ),
        "spa": spa,
        "tau_b": agreement.kendall_tau_b(people, scores, weights),
        "acc_eq": calibrated.accuracy,
    }
    counts = {
        "pairs_agree": agree,
        "pairs": pairs,
        "n": int(both.sum()),
        "missing": int((~np.isnan(people)).sum() - both.sum()),
        "spa_segments": spa_segments,
    }
    details = {
        "epsilon": _number(calibrated.epsilon),
        "acc_eq_all_ties": _number(calibrated.all_ties),
        "segment_pearson": _number(agreement.pearson(people[both], scores[both])),
    }
    return _Measured(estimates, counts, details, calibrated.by_segment)


def _notices(aligned: Aligned, metrics: dict[str, _Measured]) -> Iterator[Notice]:
    pair = aligned.pair
    size = _coverage(aligned)
    if size["segments"] < _FEW_SEGMENTS:
        text = f"{pair}: on {counted(size['segments'], 'segment')}, intervals are too narrow."
        yield warning(text, f"Rate at least {_FEW_SEGMENTS}.")
    if size["scored_segments"] > size["segments"]:
        yield warning(
            f"{pair}: Pairs and Pearson rest on means over all {size['scored_segments']:,}"
            f" segments, as in mt-metrics-eval. SPA, tau-b and acc_eq* rest on the "
            f"{size['segments']:,} that people rated."
        )
    for name, one in metrics.items():
        if missing := one.counts["missing"]:
            text = f"{pair}: $metric has no score for {missing} rated translations."
            yield notice(
                "unjudged", f"{text} They are left out of its figures.", count=missing, metric=name
            )
        tau = interval("tau_b", one.estimates["tau_b"])
        correlation = one.details["segment_pearson"]
        if (correlation or 0) < _CLEARLY_REVERSED or (tau and tau[1] < 0):
            text = f"{pair}: $metric falls where people's ratings rise. Lower may be better in one."
            yield caveat(text, "If so, name its file with `lower_is_better`.", metric=name)


def _coverage(aligned: Aligned) -> Coverage:
    rated = ~np.isnan(aligned.human.segments).all(axis=0)
    return Coverage(systems=aligned.systems, segments=int(rated.sum()), scored_segments=len(rated))


def _pool(parts: Sequence[_Measured]) -> _Measured:
    """System pairs are counted together, as in the GEMBA paper. The rest is a plain mean."""
    if len(parts) == 1:
        return parts[0]
    estimates = {}
    for name in parts[0].estimates:
        shares = [part.counts["pairs"] if name == "accuracy" else 1 for part in parts]
        values, resampled = zip(*(part.estimates[name] for part in parts), strict=True)
        estimates[name] = Estimate(
            float(np.average(values, weights=shares)), np.average(resampled, 0, shares)
        )
    counts = {key: sum(part.counts[key] for part in parts) for key in parts[0].counts}
    return _Measured(estimates, counts, {}, np.empty(0))


def _figures(measured: _Measured) -> AgreementFigures:
    row: dict[str, object] = {**measured.counts, **measured.details}
    for name, estimate in measured.estimates.items():
        row[name] = _number(estimate.value)
        row[f"{name}_ci"] = interval(name, estimate)
    return cast(AgreementFigures, row)


def _lead(name: str, metric: _Measured, baseline: _Measured) -> Lead:
    """Both were resampled on the same segments, so this interval is a paired one."""
    first = metric.estimates[name]
    second = baseline.estimates[name]
    gap = Estimate(first.value - second.value, first.resampled - second.resampled)
    return {"difference": _number(gap.value), "ci": interval("difference", gap)}


def interval(name: str, estimate: Estimate) -> Interval | None:
    """None where the resamples do not vary: that shows too little data, and no certainty."""
    values = estimate.resampled[np.isfinite(estimate.resampled)]
    if math.isnan(estimate.value) or len(values) < len(estimate.resampled) / 2:
        return None
    if name == "pearson":  # near 1 it is far from normal, but Fisher's z of it is not
        centre, *resampled = np.arctanh(np.clip([estimate.value, *values], -0.999999, 0.999999))
        low, high = np.tanh(centre + Z * np.std(resampled, ddof=1) * np.array([-1, 1]))
    elif name == "accuracy":  # a count of few pairs, too coarse for a normal curve
        low, high = np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2])
    else:
        bounds = (0.0 if name in ("spa", "acc_eq") else -1.0, 1.0)
        low, high = clipped(estimate.value, Z * float(values.std(ddof=1)), bounds)
    if high - low < 1e-9:
        return None
    return [float(min(low, estimate.value)), float(max(high, estimate.value))]


def _number(value: float | np.ndarray) -> float | None:
    return float(value) if np.isfinite(value) else None
