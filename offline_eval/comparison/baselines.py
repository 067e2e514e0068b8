"""What dispersion must beat to be worth running: the size of the file."""

import itertools
import statistics
from collections.abc import Sequence

from offline_eval.comparison.schema import AgainstSize, Point, WithinModel
from offline_eval.methods.verdict import grouped
from offline_eval.stats.rank_agreement import right_picks, spearman

LIKE_SIZE = 2
_FEWEST_TOPICS = 3


def against_size(topics: Sequence[Sequence[Point]], factor: float) -> AgainstSize | None:
    """Over the pairs of models on one topic whose files are within `factor` in size."""
    by_count = []
    by_size = []
    for points in topics:
        for pair in itertools.combinations(points, 2):
            sizes = [point.get("size") or 0 for point in pair]
            if min(sizes) and max(sizes) <= factor * min(sizes):
                accuracies = [point["accuracy"] for point in pair]
                by_count += right_picks([point["dispersion"] for point in pair], accuracies, 0)
                by_size += right_picks([-size for size in sizes], accuracies, 0)
    if not by_count:
        return None
    return AgainstSize(
        pairs=len(by_count), by_count=statistics.fmean(by_count), by_size=statistics.fmean(by_size)
    )


def within_models(topics: Sequence[Sequence[Point]]) -> list[WithinModel]:
    """How each model's count goes with its accuracy from topic to topic, where size is no help."""
    found = []
    for model, points in grouped(itertools.chain(*topics), lambda point: point["model"]).items():
        if len(points) >= _FEWEST_TOPICS:
            rho = spearman([p["dispersion"] for p in points], [p["accuracy"] for p in points])
            found.append(WithinModel(model=model, spearman=rho))
    return found
