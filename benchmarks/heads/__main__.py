"""Make the shipped heads from nothing: `make heads`.

It takes hours. The hidden states are cached, so it resumes, and a second run takes minutes.
"""

import dataclasses
import statistics
import sys
from pathlib import Path

from benchmarks.heads import evidence, ratings
from benchmarks.heads.fitted_on import MODEL, STRENGTH, fitted_sets
from benchmarks.heads.short import short_sets
from offline_eval.api.run import Run
from offline_eval.cli.output import console
from offline_eval.cli.progress import progress_display
from offline_eval.judge.features import prompt_hash
from offline_eval.library.heads import write_head
from offline_eval.methods.fit import evaluate
from offline_eval.methods.fit.verdict import HEAD, FitSettings, has_learned
from offline_eval.methods.triage.thresholds import is_short
from offline_eval.results.record import model_facts
from offline_eval.stats.grouping import grouped
from offline_eval.values.head import Head, WrongScores
from offline_eval.values.request import Model
from offline_eval.values.shared_options import RunOptions

HEADS = Path(__file__).parents[2] / "offline_eval" / "heads"


def make_heads(model: Model, data: Path) -> None:
    """The two share their weights, and differ in what is known of them."""
    sets = fitted_sets(data)
    settings = FitSettings(model=model_facts(model.info), reference=False, prompted=False)
    _, head, held_out = evaluate.fit(model, sets, None, settings, "MQM", STRENGTH)
    referenced = dataclasses.replace(settings, reference=True)
    agreement = evaluate.agreement(sets, {HEAD: held_out.tolist()}, referenced)
    with_reference = dataclasses.replace(
        head,
        reference=True,
        prompt_hash=prompt_hash(head.prompt, reference=True),
        held_out=evaluate.held_out_figures(agreement),
        learned=has_learned(agreement),
    )
    save(with_reference, MODEL)
    cases = evidence.fitted_cases(sets, held_out, ratings.set_names(), short_sets(data, "fit"))
    save(with_thresholds(head, list(cases), model, data), f"{MODEL}-noref")


def save(head: Head, name: str) -> None:
    path = HEADS / f"{name}.head"
    write_head(head, path)
    path.chmod(0o644)
    print(f"{path.name}: {head.rows} rows; it marks in {head.marker and head.marker.pairs}")


def with_thresholds(head: Head, fitted: list[evidence.Case], model: Model, data: Path) -> Head:
    """Short errors come from sets of another kind than the weights. Long ones have no such set."""
    # Most of Mozilla's corrections are of style.
    shorts = [each for each in short_sets(data, "test") if each.name != "mozilla"]
    others = [case for each in shorts for case in evidence.short_cases(model, head, each, False)]
    sentences = [case for case in fitted if not is_short(case.hypothesis)]
    wrong_scores = WrongScores(evidence.percentiles(others), evidence.percentiles(sentences))
    strings = (case for case in fitted if case.major and is_short(case.hypothesis))
    for name, errors in grouped(strings, lambda case: case.name).items():
        missed = statistics.fmean(case.score > wrong_scores.strings[89] for case in errors)
        print(f"  {name}, cross-validated: the threshold for 10% misses {missed:.1%}")
    works_in, fails_in = evidence.languages_shown(fitted + others)
    return dataclasses.replace(
        head, wrong_scores=wrong_scores, works_in=works_in, fails_in=fails_in
    )


def main() -> None:
    with (
        progress_display(console(stderr=True), False) as progress,
        Run(RunOptions(progress=progress)) as run,
    ):
        make_heads(run.model(MODEL), Path(sys.argv[1]))


if __name__ == "__main__":
    main()
