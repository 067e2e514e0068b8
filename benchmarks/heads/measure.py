"""How the shipped heads order systems and translations, and mark errors, on the WMT samples."""

import dataclasses
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.heads import test_sets
from benchmarks.heads.fitted_on import MODEL
from benchmarks.heads.ratings import read_rows, with_no_reference
from offline_eval.api.run import Run
from offline_eval.checks.chrf import sentence_chrf
from offline_eval.judge import features
from offline_eval.library.heads import read_head
from offline_eval.methods.fit.training import numbered
from offline_eval.stats import metric_agreement as agreement
from offline_eval.stats import span_agreement
from offline_eval.stats.span_agreement import character_counts
from offline_eval.values.head import Head
from offline_eval.values.ratings import Rated, RatedSet, Span
from offline_eval.values.request import WHOLE_STATES, Model
from offline_eval.values.shared_options import RunOptions

PAIRS = ("en-de", "zh-en")
Scores = dict[str, Sequence[float]]


def judged(
    model: Model, head: Head, rated: RatedSet, marking: bool = False
) -> tuple[list[float], list[list[Span]]]:
    """From whole states, which are cached, so that another head needs no new pass."""
    hypotheses = [row.hypothesis for row in rated.rows]
    probe = WHOLE_STATES if marking else None
    head = head if marking else dataclasses.replace(head, marker=None)
    requests = [
        features.request(head.prompt, each, rated.languages, head.layers, probe)
        for each in hypotheses
    ]
    scores = []
    spans = []
    replies = model.embed(requests, "reading", lambda whole: whole)
    for hypothesis, states in zip(hypotheses, replies, strict=True):
        if head.marker:
            width = states.token_rows.shape[1]
            directions = np.frombuffer(head.marker.directions, "<f4").reshape(-1, width)
            measures = (states.token_rows @ directions.T).astype(np.float16)
            states = states._replace(token_rows=measures)
        sums = features.summed(head, states)
        score, details = features.judgement(head, rated.languages, hypothesis, sums)
        scores.append(score)
        spans.append([Span(**each) for each in details.get("spans", [])])
    return scores, spans


def as_matrix(rows: Sequence[Rated], values: Sequence[float]) -> np.ndarray:
    systems = numbered([row.hypothesis.system for row in rows])
    segments = numbered([row.hypothesis.segment for row in rows])
    matrix = np.full((systems.max() + 1, segments.max() + 1), np.nan)
    matrix[systems, segments] = values
    return matrix


def both_levels(rows: Sequence[Rated], scores: Sequence[float]) -> list[agreement.Estimate]:
    human = as_matrix(rows, [row.rating for row in rows])
    metric = as_matrix(rows, scores)
    weights = agreement.resampling_weights(human.shape[1], len(rows))
    return [
        agreement.soft_pairwise_accuracy(human, metric, weights, 0)[0],
        agreement.tie_calibrated_accuracy(human, metric, weights).accuracy,
    ]


def mean_of(estimates: Sequence[agreement.Estimate]) -> str:
    low, high = np.percentile(np.mean([each.resampled for each in estimates], axis=0), [2.5, 97.5])
    each = " ".join(f"{estimate.value:.3f}" for estimate in estimates)
    return f"{statistics.fmean(e.value for e in estimates):.3f} ({low:.2f} to {high:.2f}) [{each}]"


def places(rows: Sequence[Rated], scores: Sequence[float], people: set[str]) -> list[int]:
    names = list(dict.fromkeys(row.hypothesis.system for row in rows))
    order = [names[index] for index in np.argsort(-np.nanmean(as_matrix(rows, scores), axis=1))]
    return [order.index(name) + 1 for name in names if name in people]


def print_levels(title: str, sets: Sequence[tuple[RatedSet, Scores]], people: set[str]) -> None:
    print(title)
    for name in dict.fromkeys(name for _, scores in sets for name in scores):
        present = [(rated.rows, scores[name]) for rated, scores in sets if name in scores]
        spa, accuracy = zip(*(both_levels(*each) for each in present), strict=True)
        of_people = [place for each in present for place in places(*each, people)]
        print(f"  {name:<16} SPA {mean_of(spa)}  acc_eq* {mean_of(accuracy)}  people {of_people}")


def rivals(model: Model, head: Head, rated: RatedSet, peers: dict) -> Scores:
    rows = rated.rows
    scores: Scores = {"the head": judged(model, head, rated, has_spans(rated))[0]}
    scores["people"] = [row.rating for row in rows]
    scores["longer wins"] = [len(row.hypothesis.translation) for row in rows]
    if rows[0].hypothesis.reference:
        scores["chrF"] = [sentence_chrf(row.hypothesis) for row in rows]
    stored = [peers.get((row.hypothesis.system, row.hypothesis.segment), {}) for row in rows]
    return scores | {name: [each[name] for each in stored] for name in stored[0]}


def has_spans(rated: RatedSet) -> bool:
    return any(row.spans for row in rated.rows)


def print_marks(model: Model, head: Head, rated: RatedSet) -> None:
    _, marked = judged(model, head, rated, marking=True)
    counts = [
        character_counts(len(row.hypothesis.translation), row.spans or (), spans)
        for row, spans in zip(rated.rows, marked, strict=True)
        # An omission has no span, and is no flawless text either.
        if row.spans or row.rating == 0
    ]
    found = span_agreement.agreement(np.array(counts))
    print(
        f"Marks in {rated.languages.tag}: precision {found.precision:.0%} (chance "
        f"{found.chance:.0%}), recall {found.recall:.0%}, flawless marked {found.false_alarms:.0%}"
    )


def main() -> None:
    data = Path(sys.argv[1])
    samples = [read_rows(data / "wmt23-sample" / f"{pair}.jsonl") for pair in PAIRS]
    people = {row["system"] for rows in samples for row in rows if row["by_person"]} | {"refB"}
    alone_head, head = (read_head(Path(name)) for name in (f"{MODEL}-noref", MODEL))
    with Run(RunOptions()) as run:
        model = run.model(MODEL)
        alone = []
        referenced = []
        for pair in PAIRS:
            rated, stored = test_sets.wmt23(data, pair)
            keys = [(row.hypothesis.system, row.hypothesis.segment) for row in rated.rows]
            peers = dict(zip(keys, stored, strict=True))
            bare = rated._replace(rows=list(map(with_no_reference, rated.rows)))
            alone.append((bare, rivals(model, alone_head, bare, peers)))
            rows = [row for row in rated.rows if row.hypothesis.reference]
            referenced.append((rated._replace(rows=rows), peers))
            print_marks(model, alone_head, bare)
            print_marks(model, head, referenced[-1][0])
        print_levels("No reference", alone, people)
        wmt22 = test_sets.wmt22(data, test_sets.TESTING)
        referenced.insert(0, (wmt22, test_sets.wmt22_peers(data)))
        scored = [(rated, rivals(model, head, rated, peers)) for rated, peers in referenced]
        print_levels("With a reference", scored, people)


if __name__ == "__main__":
    main()
