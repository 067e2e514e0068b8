"""Hold the shipped heads against test data that nothing was fitted or tuned on."""

import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.heads import strings, test_sets
from benchmarks.heads.ratings import read_rows, with_no_reference
from offline_eval.api.run import Run
from offline_eval.checks.chrf import sentence_chrf
from offline_eval.judge import features
from offline_eval.judge import features as fitted
from offline_eval.library.heads import read_head
from offline_eval.methods.fit.training import numbered
from offline_eval.methods.triage.thresholds import has_major_error, is_short, shipped_thresholds
from offline_eval.stats import metric_agreement as agreement
from offline_eval.stats.span_agreement import character_counts, character_f1, marking_everything
from offline_eval.values.dataset import Rated, RatedSet, Span
from offline_eval.values.head import Head
from offline_eval.values.request import WHOLE_STATES, Model
from offline_eval.values.shared_options import RunOptions

MODEL = "smollm3-3b"
PAIRS = ("en-de", "zh-en")
Scores = dict[str, Sequence[float]]


def judged(model: Model, head: Head, rated: RatedSet) -> tuple[list[float], list[list[Span]]]:
    """From whole states, which are cached, so that another head needs no new pass."""
    hypotheses = [row.hypothesis for row in rated.rows]
    requests = [features.request(h, rated.languages, head.layers, WHOLE_STATES) for h in hypotheses]
    scores = []
    spans = []
    replies = model.embed(requests, "reading", lambda whole: whole)
    for hypothesis, states in zip(hypotheses, replies, strict=True):
        if head.marker:
            width = states.token_rows.shape[1]
            directions = np.frombuffer(head.marker.directions, "<f4").reshape(-1, width)
            measures = (states.token_rows @ directions.T).astype(np.float16)
            states = states._replace(token_rows=measures)
        score, details = fitted.judgement(head, hypothesis, fitted.summed(head, states))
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


def rivals(model: Model, heads: Sequence[str], rated: RatedSet, peers: dict) -> Scores:
    rows = rated.rows
    scores: Scores = {name: judged(model, read_head(Path(name)), rated)[0] for name in heads}
    scores["people"] = [row.rating for row in rows]
    scores["longer wins"] = [len(row.hypothesis.translation) for row in rows]
    if rows[0].hypothesis.reference:
        scores["chrF"] = [sentence_chrf(row.hypothesis) for row in rows]
    stored = [peers.get((row.hypothesis.system, row.hypothesis.segment), {}) for row in rows]
    return scores | {name: [each[name] for each in stored] for name in stored[0]}


def print_spans_and_triage(model: Model, head: Head, rated: RatedSet, kiwi: Sequence) -> None:
    scores, marked = judged(model, head, rated)
    known = [(row, s) for row, s in zip(rated.rows, marked, strict=True) if row.spans is not None]
    lengths = [len(row.hypothesis.translation) for row, _ in known]
    counts = [character_counts(len(r.hypothesis.translation), r.spans, s) for r, s in known]
    everything = marking_everything(lengths, [row.spans for row, _ in known])
    print(f"{rated.languages.tag}: character F1 {character_f1(np.sum(counts, axis=0)):.3f}", end="")
    print(f", marking everything {character_f1(everything.sum(axis=0)):.3f}")
    is_wrong = np.array([has_major_error(row, -5) for row in rated.rows])
    short = np.array([is_short(row.hypothesis) for row in rated.rows])
    for miss_rate in (0.1, 0.3):
        ships = shipped(head, rated.rows, scores, miss_rate)
        missed = ships[is_wrong].mean()
        same_misses = np.quantile(np.array(kiwi)[is_wrong], 1 - missed)
        print(f"  at {miss_rate}: ships {ships.mean():.1%} and misses {missed:.1%}", end="")
        print(f"; CometKiwi then ships {np.mean(np.array(kiwi) > same_misses):.1%}")
        if (short & is_wrong).any():
            print(f"    of the short segments it ships {ships[short].mean():.1%}", end="")
            print(f" and misses {ships[short & is_wrong].mean():.1%}")


def shipped(head: Head, rows: Sequence[Rated], scores: Sequence, miss_rate: float) -> np.ndarray:
    thresholds = shipped_thresholds(head, miss_rate)
    return np.array([thresholds.ships(r.hypothesis, s) for r, s in zip(rows, scores, strict=True)])


def print_strings(model: Model, head: Head, title: str, sets: Sequence[RatedSet]) -> None:
    rows = [row for each in sets for row in each.rows]
    scores = np.array([score for each in sets for score in judged(model, head, each)[0]])
    kinds = np.array([row.hypothesis.system for row in rows])
    right = kinds == strings.RIGHT
    copied = kinds == "untranslated"
    auc = roc_auc_score(right[~copied], scores[~copied])
    print(f"{title}: {right.sum()} right, {(~right & ~copied).sum()} nearly right, AUC {auc:.3f}")
    print(f"  median of the right ones {np.median(scores[right]):.2f}")
    print(f"  untranslated sentences {np.sort(scores[copied]).round(1).tolist()}")
    if head.wrong_scores:
        ships = shipped(head, rows, scores, 0.1)
        print(
            f"  ship: right {ships[right].mean():.1%}, wrong {ships[~right & ~copied].mean():.1%}"
        )


def main() -> None:
    data = Path(sys.argv[1])
    samples = [read_rows(data / "wmt23-sample" / f"{pair}.jsonl") for pair in PAIRS]
    people = {row["system"] for rows in samples for row in rows if row["by_person"]} | {"refB"}
    with Run(RunOptions()) as run:
        model = run.model(MODEL)
        head = read_head(Path(f"{MODEL}-noref"))
        tested = strings.tested_strings(data)
        print_strings(model, head, "Strings", tested)
        print_strings(model, head, "Polish", [s for s in tested if s.languages.tag == "en-pl"])
        print_strings(model, head, "Senses, with their notes", strings.senses("tested"))
        alone = []
        referenced = []
        for pair in PAIRS:
            rated, stored = test_sets.wmt23(data, pair)
            keys = [(row.hypothesis.system, row.hypothesis.segment) for row in rated.rows]
            peers = dict(zip(keys, stored, strict=True))
            bare = rated._replace(rows=list(map(with_no_reference, rated.rows)))
            alone.append((bare, rivals(model, [f"{MODEL}-noref"], bare, peers)))
            print_spans_and_triage(model, head, bare, alone[-1][1]["CometKiwi"])
            rows = [row for row in rated.rows if row.hypothesis.reference]
            referenced.append((rated._replace(rows=rows), peers))
        print_levels("No reference", alone, people)
        wmt22 = test_sets.wmt22(data, test_sets.TESTING)
        referenced.insert(0, (wmt22, test_sets.wmt22_peers(data)))
        heads = [MODEL]
        scored = [(rated, rivals(model, heads, rated, peers)) for rated, peers in referenced]
        print_levels("With a reference", scored, people)


if __name__ == "__main__":
    main()
