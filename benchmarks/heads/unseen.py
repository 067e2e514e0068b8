"""A head that never saw a language, against the prompted judge, in that language.

python -m benchmarks.heads.unseen DATA
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.heads import test_sets
from benchmarks.heads.choose import languages_of
from benchmarks.heads.fitted_on import MODEL, STRENGTH, fitted_sets
from benchmarks.heads.measure import both_levels
from offline_eval.api.run import Run
from offline_eval.judge.features import surface
from offline_eval.methods.fit.evaluate import prompted_scores
from offline_eval.methods.fit.rows import Reading, laid_out, read_states
from offline_eval.methods.fit.training import Problem
from offline_eval.values.head import penalty
from offline_eval.values.shared_options import RunOptions

LANGUAGE = "de"
SEGMENTS = 50


def main() -> None:
    data = Path(sys.argv[1])
    whole, _ = test_sets.wmt23(data, f"en-{LANGUAGE}")
    rows = [row for row in whole.rows if row.hypothesis.reference]
    tested = whole._replace(rows=[row for row in rows if row.hypothesis.segment <= SEGMENTS])
    sets = fitted_sets(data)
    with Run(RunOptions()) as run:
        model = run.model(MODEL)
        scores = {"prompted": prompted_scores(model, [tested], reference=True)}
        reading = Reading.of(model.info, None)
        fitted, _ = laid_out(sets, read_states(model, sets, reading), 0)
        pooled = [each.pooled for each in read_states(model, [tested], reading)]
    coefficients, bias = Problem(fitted).solved(languages_of(sets) == LANGUAGE, STRENGTH)
    features = np.hstack([pooled, [surface(row.hypothesis) for row in tested.rows]])
    scores["the head"] = -penalty(features @ coefficients + bias)
    for name, of_judge in scores.items():
        spa, accuracy = both_levels(tested.rows, of_judge)
        print(f"{name}: SPA {spa.value:.3f}, acc_eq* {accuracy.value:.3f}")


if __name__ == "__main__":
    main()
