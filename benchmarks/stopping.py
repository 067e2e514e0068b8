"""Replay the stopping rule of `gemba --until` on a score file: how soon, and how often wrong."""

import argparse
import json
from pathlib import Path
from typing import get_args

import numpy as np

from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.scores import read_scores
from offline_eval.stats.race import Question, Race


def replay(
    scores: np.ndarray, span: float, tolerance: float, question: str, seed: int
) -> tuple[float, bool]:
    """The share that was judged, and whether the answer is off by more than the tolerance."""
    generator = np.random.default_rng(seed)
    systems = generator.permutation(len(scores))[: 2 if question == "baseline" else None]
    scores = scores[systems][:, generator.permutation(scores.shape[1])]
    # A file of scores does not say which translations are equal, so none are taken to be.
    race = Race(np.indices(scores.shape)[0], span, tolerance, question)
    while (cells := race.next_round()).any():
        race.record(cells, scores[cells])
    means = scores.mean(axis=1)[race.order()]
    passed_by = np.maximum.accumulate(means[::-1])[::-1] - means
    worst = passed_by[0] if question == "best" else passed_by.max()
    return float(race.judged.mean()), bool(worst > tolerance + 1e-9)


def measure(scores: np.ndarray, span: float, tolerance: float, seeds: int) -> list[dict]:
    rows = []
    for question in get_args(Question):
        share, wrong = np.mean(
            [replay(scores, span, tolerance, question, s) for s in range(seeds)], 0
        )
        rows.append({"until": question, "share": float(share), "wrong": float(wrong)})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a .seg.score file")
    parser.add_argument("--tolerance", type=float, default=1)
    parser.add_argument("--span", type=float, help="the scale's width (default: the file's range)")
    parser.add_argument("--rated", type=Path, help="keep the systems that this score file rates")
    parser.add_argument("--exclude", action="append", default=[], metavar="SYSTEM")
    parser.add_argument("--seeds", type=int, default=500)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    table = read_scores(arguments.file, ReadContext()).segments
    rated = read_scores(arguments.rated, ReadContext()).segments if arguments.rated else table
    kept = [name for name in table if set(rated.get(name, [None])) != {None}]
    scores = np.array([table[name] for name in kept if name not in arguments.exclude], float)
    scores = scores[:, ~np.isnan(scores).any(axis=0)]  # as a full run does
    span = arguments.span or float(np.ptp(scores)) or 1.0
    rows = measure(scores, span, arguments.tolerance, arguments.seeds)
    if arguments.json:
        print(json.dumps(rows))
        return
    print(f"{len(scores)} systems, {scores.shape[1]:,} segments, {arguments.seeds} seeds")
    for row in rows:
        print(f"{row['until']:<10} judged {row['share']:6.1%}   wrong {row['wrong']:5.1%}")


if __name__ == "__main__":
    main()
