"""What `triage`'s judge lets ship, on errors that set neither its weights nor its thresholds.

python -m benchmarks.heads.misses DATA
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.heads import strings, test_sets
from benchmarks.heads.evidence import MQM, Case, auc, auc_interval, by_language, short_cases
from benchmarks.heads.fitted_on import MODEL
from benchmarks.heads.measure import PAIRS, judged
from benchmarks.heads.ratings import with_no_reference
from benchmarks.heads.short import short_sets
from offline_eval.api.run import Run
from offline_eval.library.heads import read_head
from offline_eval.methods.triage.thresholds import has_major_error, is_short, shipped_thresholds
from offline_eval.stats.grouping import grouped
from offline_eval.values.head import Head
from offline_eval.values.ratings import RatedSet
from offline_eval.values.request import Model
from offline_eval.values.shared_options import RunOptions


def shares_shipped(head: Head, cases: Sequence[Case], miss_rate: float) -> list[float]:
    """Of the translations with a major error, and of the others."""
    thresholds = shipped_thresholds(head)
    shares = []
    for major in (True, False):
        own = [case for case in cases if case.major == major]
        limits = [thresholds.of(case.hypothesis, case.languages, miss_rate) for case in own]
        ships = [
            limit is not None and c.score > limit for c, limit in zip(own, limits, strict=True)
        ]
        shares.append(np.average(ships, weights=[c.stands_for for c in own]) if own else np.nan)
    return shares


def report(title: str, head: Head, cases: Sequence[Case]) -> None:
    errors = sum(case.major for case in cases)
    shares = [shares_shipped(head, cases, rate) for rate in (0.1, 0.2, 0.3)]
    shipped = ", ".join(f"{missed:.1%} and {good:.1%}" for missed, good in shares)
    line = f"{title}: {errors} errors. Errors and good ones shipped at 0.1, 0.2 and 0.3: {shipped}"
    if errors < len(cases):
        low, high = auc_interval(cases)
        line += f". AUC {auc(cases):.3f} ({low:.2f} to {high:.2f})"
    print(line, flush=True)


def as_cases(name: str, rated: RatedSet, scores: Sequence[float]) -> list[Case]:
    return [
        Case(name, rated.languages, row.hypothesis, has_major_error(row, MQM), score)
        for row, score in zip(rated.rows, scores, strict=True)
    ]


def wmt23_cases(model: Model, head: Head, data: Path) -> list[Case]:
    """It prints what CometKiwi ships where it misses as much."""
    every = []
    for pair in PAIRS:
        rated, peers = test_sets.wmt23(data, pair)
        rated = rated._replace(rows=list(map(with_no_reference, rated.rows)))
        cases = as_cases(f"wmt23 {pair}", rated, judged(model, head, rated, marking=True)[0])
        kiwi = np.array([each["CometKiwi"] for each in peers])
        is_wrong = np.array([case.major for case in cases])
        threshold = np.quantile(kiwi[is_wrong], 1 - shares_shipped(head, cases, 0.1)[0])
        print(f"CometKiwi in {pair} ships {np.mean(kiwi[~is_wrong] > threshold):.1%} of the good")
        every += cases
    return every


def made_up_cases(model: Model, head: Head, data: Path) -> list[Case]:
    cases = []
    for name, sets in (
        ("apps", strings.tested_strings(data)),
        ("senses", strings.senses("tested")),
    ):
        for rated in sets:
            cases += as_cases(name, rated, judged(model, head, rated)[0])
    return cases


def main() -> None:
    data = Path(sys.argv[1])
    head = read_head(Path(f"{MODEL}-noref"))
    shorts = grouped(short_sets(data, "test"), lambda each: each.name == "mozilla")
    with Run(RunOptions()) as run:
        model = run.model(MODEL)
        real = [case for each in shorts[False] for case in short_cases(model, head, each, True)]
        report("chat22 and esa24", head, [c for c in real if c.name in ("chat22", "esa24")])
        wmt23 = wmt23_cases(model, head, data)
        report("wmt23, short", head, [case for case in wmt23 if is_short(case.hypothesis)])
        real += wmt23
        report("All", head, real)
        made_up = made_up_cases(model, head, data)
        for name, cases in [
            *grouped(real + made_up, lambda c: c.name).items(),
            *by_language(real).items(),
        ]:
            report(name, head, cases)
        for kind, cases in grouped(made_up, lambda case: case.hypothesis.system).items():
            if cases[0].major:
                report(f"Made up, {kind}", head, cases)
        for each in shorts[True]:
            title = f"Corrected at Mozilla, {each.languages.target.tag}"
            report(title, head, short_cases(model, head, each, None))


if __name__ == "__main__":
    main()
