"""Fit the constants of methods/qa/grading.py to people's verdicts, and print them.

Usage: python -m benchmarks.grader NQ301_TUNING_HALF.jsonl EVOUNA_NQ.jsonl [JUDGE]
"""

import json
import random
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from offline_eval.api.run import Run
from offline_eval.methods.qa.grading import Grader, as_shown, odds_of_correct
from offline_eval.methods.qa.matching import is_exact, shared_words
from offline_eval.methods.qa.values.ruling import rule
from offline_eval.values.questions import Prediction, Question
from offline_eval.values.shared_options import RunOptions

EVOUNA_ROWS = 200
LONGEST_ANSWER = 300
# The share of the judged answers on which the judge may be unsure.
UNSURE = 0.07
# People pass some answers that contradict the gold, which no rule does. With this added to the
# log-odds, our share correct on the tuning half is within four points of theirs.
LENIENCY = 0.5


def for_the_judge(rows: list[dict]) -> list[tuple[Prediction, bool]]:
    chosen = []
    for row in rows:
        question = Question(0, row["question"], tuple(row["answer"]), language="en")
        prediction = Prediction(question, "", row["prediction"].strip())
        if prediction.text and not is_exact(prediction) and not rule(prediction).grade:
            chosen.append((prediction, row["human"]))
    return chosen


def main() -> None:
    tuning, evouna = (Path(each).read_bytes().splitlines() for each in sys.argv[1:3])
    longer = [row for row in map(json.loads, evouna) if len(row["prediction"]) < LONGEST_ANSWER]
    rows = for_the_judge(list(map(json.loads, tuning)))
    rows += for_the_judge(random.Random(0).sample(longer, EVOUNA_ROWS))
    with Run(RunOptions()) as run:
        grader = Grader(run.model(sys.argv[3] if len(sys.argv) > 3 else "smollm3-3b"))
        probabilities = grader.probabilities([as_shown(each, rule(each)) for each, _ in rows])
        scale, _ = grader.scales()
    evidence = scale.evidence(odds_of_correct(probabilities))
    features = np.column_stack([evidence, [shared_words(each) for each, _ in rows]])
    model = LogisticRegression().fit(features, [verdict for _, verdict in rows])
    model.intercept_ += LENIENCY
    certainties = model.predict_proba(features).max(axis=1)
    print(f"{len(rows)} answers, {scale}")
    print(f"_WEIGHTS = {model.coef_[0, 0]:.3f}, {model.coef_[0, 1]:.2f}")
    print(f"_OFFSET = {model.intercept_[0]:.2f}")
    print(f"_LEAST_CERTAINTY = {np.quantile(certainties, UNSURE):.2f}")


if __name__ == "__main__":
    main()
