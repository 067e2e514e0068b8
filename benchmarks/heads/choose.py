"""Choose the layers and the penalty, by leaving one language out of the fit at a time.

python -m benchmarks.heads.choose DATA
"""

import statistics
import sys
from pathlib import Path

import numpy as np
from scipy.stats import kendalltau

from benchmarks.heads.fitted_on import MODEL, fitted_sets
from offline_eval.api.run import Run
from offline_eval.judge.features import SURFACE_FEATURES
from offline_eval.methods.fit.rows import Reading, laid_out, read_states
from offline_eval.methods.fit.training import Problem, Rows
from offline_eval.text.locales import base_language
from offline_eval.values.head import judged_language
from offline_eval.values.ratings import RatedSet
from offline_eval.values.shared_options import RunOptions

LEFT_OUT = ("de", "zh")
STRENGTHS = (1.5, 4.0, 10.0)


def languages_of(sets: list[RatedSet]) -> np.ndarray:
    """For each row."""
    tags = [base_language(judged_language(each.languages).tag) for each in sets]
    return np.repeat(tags, [len(each.rows) for each in sets])


def pairs_in_order(rows: Rows, chosen: np.ndarray, roots: np.ndarray) -> float:
    """Of the pairs of one segment's translations that people told apart."""
    agreed = []
    for segment in np.unique(rows.segments[chosen]):
        own = chosen & (rows.segments == segment)
        theirs, ours = (np.sign(each[own, None] - each[own]) for each in (rows.ratings, -roots))
        agreed += (theirs == ours)[(theirs > 0) & (ours != 0)].tolist()
    return statistics.fmean(agreed)


def report(title: str, rows: Rows, languages: np.ndarray, strengths: tuple[float, ...]) -> None:
    problem = Problem(rows)
    for strength in strengths:
        figures = []
        for language in LEFT_OUT:
            unseen = languages == language
            roots = problem.features @ problem.solved(unseen, strength)[0]
            rated = unseen & rows.by_people
            tau = kendalltau(rows.ratings[rated], -roots[rated]).statistic
            figures.append((pairs_in_order(rows, rated, roots), tau))
        in_order, tau = np.mean(figures, axis=0)
        print(f"{title}, {strength}: pairs in order {in_order:.3f}, tau-b {tau:.3f}", flush=True)


def main() -> None:
    sets = fitted_sets(Path(sys.argv[1]))
    with Run(RunOptions()) as run:
        model = run.model(MODEL)
        reading = Reading.of(model.info, None)
        rows, _ = laid_out(sets, read_states(model, sets, reading), 0)
    languages = languages_of(sets)
    report(f"layers {reading.layers}", rows, languages, STRENGTHS)
    states, surface = np.hsplit(rows.features, [-SURFACE_FEATURES])
    for layer, own in zip(reading.layers, np.hsplit(states, len(reading.layers)), strict=True):
        alone = rows._replace(features=np.hstack([own, surface]))
        report(f"layer {layer}", alone, languages, STRENGTHS[1:2])


if __name__ == "__main__":
    main()
