"""Make the shipped heads from nothing: `make heads`.

It takes hours. The hidden states are cached, so it resumes, and a second run takes minutes.
"""

import dataclasses
import sys
from pathlib import Path

import numpy as np

from benchmarks.heads.ratings import rated_sets
from benchmarks.heads.strings import fitted_strings
from offline_eval.api.run import Run
from offline_eval.cli.output import console
from offline_eval.cli.progress import progress_display
from offline_eval.library.heads import write_head
from offline_eval.methods.fit import evaluate
from offline_eval.methods.fit.verdict import FitSettings
from offline_eval.methods.triage.thresholds import has_major_error, is_short
from offline_eval.results.record import model_facts
from offline_eval.values.dataset import RatedSet
from offline_eval.values.head import WrongScores
from offline_eval.values.request import Model
from offline_eval.values.shared_options import RunOptions

MODEL = "smollm3-3b"
# On the WMT23 sample, marking everything does better there.
SPANS_NOT_CONFIRMED = ("zh-en",)
HEADS = Path(__file__).parents[2] / "offline_eval" / "heads"


def wrong_scores(sets: list[RatedSet], held_out: np.ndarray) -> WrongScores:
    """Nearly right strings, and sentences in which people marked a major error."""
    strings = []
    sentences = []
    rows = [row for each in sets for row in each.rows]
    for row, score in zip(rows, held_out, strict=True):
        hypothesis = row.hypothesis
        # A plain copy is too easy to stand for the errors that matter.
        is_copy = hypothesis.translation == hypothesis.source
        if not has_major_error(row, -5) or hypothesis.reference or is_copy:
            continue
        if row.synthetic and is_short(hypothesis):
            strings.append(score)
        elif row.by_people and not is_short(hypothesis):
            sentences.append(score)
    percentiles = [np.percentile(each, range(1, 100)).round(3) for each in (strings, sentences)]
    return WrongScores(*(tuple(each.tolist()) for each in percentiles))


def make_head(model: Model, sets: list[RatedSet], reference: bool) -> None:
    settings = FitSettings(model=model_facts(model.info), reference=reference, prompted=False)
    result, head, held_out = evaluate.fit(model, sets, None, settings, "MQM")
    assert head.marker
    shown = tuple(pair for pair in head.marker.pairs if pair not in SPANS_NOT_CONFIRMED)
    head = dataclasses.replace(
        head,
        marker=dataclasses.replace(head.marker, pairs=shown),
        wrong_scores=None if reference else wrong_scores(sets, held_out),
    )
    path = HEADS / f"{MODEL}{'' if reference else '-noref'}.head"
    write_head(head, path)
    path.chmod(0o644)
    row = result.summary[0]
    print(f"{path.name}: {head.rows} rows, cross-validated acc_eq* {row['acc_eq']:.3f}", flush=True)


def main() -> None:
    data = Path(sys.argv[1])
    rated = rated_sets(data)
    with (
        progress_display(console(stderr=True), False) as progress,
        Run(RunOptions(progress=progress)) as run,
    ):
        model = run.model(MODEL)
        # Each head learns from the rows of both prompts.
        make_head(model, rated + fitted_strings(data), reference=False)
        make_head(model, rated, reference=True)


if __name__ == "__main__":
    main()
