"""Each metric's agreement with people, by language pair and pooled."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.dataset import ScoreSet
from offline_eval.methods.meta.alignment import Aligned, Scores, align
from offline_eval.methods.meta.baselines import baselines
from offline_eval.request import stable_seed
from offline_eval.result import Result, Row, counted, signature
from offline_eval.stats import metric_agreement as agreement
from offline_eval.stats.intervals import ALPHA, Interval, Z, clipped
from offline_eval.stats.metric_agreement import Estimate

_FEW_SEGMENTS = 20


class _Measured(NamedTuple):
    estimates: dict[str, Estimate]
    facts: Row


def meta(
    humans: Sequence[ScoreSet], metrics: Sequence[ScoreSet], exclude: Sequence[str], seed: int
) -> Result:
    pairs, warnings = align(humans, metrics, exclude)
    given = list(dict.fromkeys(metric.name for metric in metrics))
    measured: dict[str, dict[str, _Measured]] = {name: {} for name in given}
    for aligned in pairs:
        if (rated := _coverage(aligned)["segments"]) < _FEW_SEGMENTS:
            warnings.append(
                f"{aligned.pair}: resampling only {counted(rated, 'segment')} gives intervals that "
                f"are too narrow. Rate at least {_FEW_SEGMENTS}."
            )
        size = aligned.human.segments.shape[1]
        weights = agreement.resampling_weights(size, stable_seed(seed, aligned.pair))
        simple = {
            f"{name} (baseline)" if name in given else name: scores
            for name, scores in baselines(aligned).items()
        }
        for name, scores in (aligned.metrics | simple).items():
            one = measure(aligned.human, scores, weights, seed)
            measured.setdefault(name, {})[aligned.pair] = one
            if name in given and one.facts["missing"]:
                warnings.append(
                    f"{aligned.pair}: {name} has no score for {one.facts['missing']} rated "
                    "translations. They are left out of its figures."
                )
    pooled = {
        name: _pool(list(by_pair.values()))
        for name, by_pair in measured.items()
        if len(by_pair) == len(pairs)
    }
    summary = [
        {
            "metric": name,
            "baseline": name not in given,
            **_row(total),
            "by_pair": {pair: _row(one) for pair, one in measured[name].items()},
        }
        for name, total in pooled.items()
    ]
    for row in summary[: len(given)]:
        row["acc_eq_leads"] = {
            name: _lead(pooled[row["metric"]], other)
            for name, other in pooled.items()
            if name not in given
        }
    settings = {"pairs": {aligned.pair: _coverage(aligned) for aligned in pairs}, "seed": seed}
    sizes = (f"{p},{c['segments']}x{len(c['systems'])}" for p, c in settings["pairs"].items())  # type: ignore[attr-defined]
    parts = {"data": "+".join(sizes), "resamples": agreement.RESAMPLES, "seed": seed}
    return Result("meta", signature("meta", parts), settings, summary, [], warnings)


def measure(human: Scores, metric: Scores, weights: np.ndarray, seed: int) -> _Measured:
    people, scores = human.segments, metric.segments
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
    facts = {
        "pairs_agree": agree,
        "pairs": pairs,
        "n": int(both.sum()),
        "missing": int((~np.isnan(people)).sum() - both.sum()),
        "spa_segments": spa_segments,
        "epsilon": _number(calibrated.epsilon),
        "acc_eq_all_ties": _number(calibrated.all_ties),
        "segment_pearson": _number(agreement.pearson(people[both], scores[both])),
    }
    return _Measured(estimates, facts)


def _coverage(aligned: Aligned) -> Row:
    rated = ~np.isnan(aligned.human.segments).all(axis=0)
    return {"systems": aligned.systems, "segments": int(rated.sum())}


def _pool(parts: Sequence[_Measured]) -> _Measured:
    """System pairs are counted together, as in the GEMBA paper. The rest is a plain mean."""
    if len(parts) == 1:
        return parts[0]
    estimates = {}
    for name in parts[0].estimates:
        shares = [part.facts["pairs"] if name == "accuracy" else 1 for part in parts]
        values, resampled = zip(*(part.estimates[name] for part in parts), strict=True)
        estimates[name] = Estimate(
            float(np.average(values, weights=shares)), np.average(resampled, 0, shares)
        )
    counts = ("pairs_agree", "pairs", "n", "missing", "spa_segments")
    return _Measured(estimates, {key: sum(part.facts[key] for part in parts) for key in counts})


def _row(measured: _Measured) -> Row:
    row = dict(measured.facts)
    for name, estimate in measured.estimates.items():
        row[name] = _number(estimate.value)
        row[f"{name}_ci"] = interval(name, estimate)
    return row


def _lead(metric: _Measured, baseline: _Measured) -> Row:
    """Both were resampled on the same segments, so this interval is a paired one."""
    first, second = metric.estimates["acc_eq"], baseline.estimates["acc_eq"]
    gap = Estimate(first.value - second.value, first.resampled - second.resampled)
    return {"difference": _number(gap.value), "ci": interval("difference", gap)}


def interval(name: str, estimate: Estimate) -> Interval | None:
    values = estimate.resampled[np.isfinite(estimate.resampled)]
    if math.isnan(estimate.value) or len(values) < len(estimate.resampled) / 2:
        return None
    if name == "pearson":  # near 1 it is far from normal, but Fisher's z of it is not
        centre, *resampled = np.arctanh(np.clip([estimate.value, *values], -0.999999, 0.999999))
        low, high = np.tanh(centre + Z * np.std(resampled, ddof=1) * np.array([-1, 1]))
        return [float(min(low, estimate.value)), float(max(high, estimate.value))]
    if name == "accuracy":  # a count of few pairs, too coarse for a normal curve
        low, high = np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2])
        return [float(min(low, estimate.value)), float(max(high, estimate.value))]
    bounds = (0.0 if name in ("spa", "acc_eq") else -1.0, 1.0)
    return clipped(estimate.value, Z * float(values.std(ddof=1)), bounds)


def _number(value: float | np.ndarray) -> float | None:
    return float(value) if np.isfinite(value) else None
