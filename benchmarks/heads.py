"""Remake the shipped heads from the MQM pool: `make heads`.

It takes hours. The hidden states are cached, so it resumes, and a second run takes a minute.
"""

import dataclasses
import json
import math
import random
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from offline_eval.api.run import Run
from offline_eval.cli.output import console
from offline_eval.cli.progress import progress_display
from offline_eval.dataset import Hypothesis, Rated, RatedSet
from offline_eval.library.heads import write_head
from offline_eval.methods.fit import evaluate
from offline_eval.methods.fit.settings import FitSettings
from offline_eval.methods.fit.verdict import HEAD
from offline_eval.methods.gemba.damage import DAMAGES
from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.gemba.prompt import fitted_prompt
from offline_eval.methods.gemba.scales import MQM_FLOOR
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.text import clean
from offline_eval.request import stable_seed
from offline_eval.result import model_facts

MODEL = "smollm3-3b"
HEADS = Path(__file__).parents[1] / "offline_eval" / "heads"
# Rated rows from each file, by its domain and by whether the head sees a reference.
ROWS = {("ted", True): 1200, ("bio", True): 240, ("ted", False): 600, ("bio", False): 60}
# Its files only test the head, and give at most this many rows each.
LEFT_OUT, LEFT_OUT_ROWS = "ru", 120
# What each kind of damage costs, in MQM points.
PENALTIES = {
    "untranslated": 25,
    "swapped segment": 25,
    "scrambled words": 15,
    "dropped clause": 5,
    "invented content": 5,
    "changed number": 5,
}


def segments(path: Path) -> list[list[Rated]]:
    """Equal translations share their mean rating. The reference is no translation to judge."""
    grouped = defaultdict(list)
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        grouped[row["document"], row["segment"]].append(row)
    found = []
    for number, ((document, _), rows) in enumerate(grouped.items(), 1):
        source, reference = clean(rows[0]["source"]), clean(rows[0]["reference"] or "")
        by_text = defaultdict(list)
        for row in rows:
            if clean(row["translation"]) != clean(row["reference"] or ""):
                by_text[clean(row["translation"])].append(row)
        if len(by_text) >= 3 and reference:
            found.append(
                [
                    Rated(
                        Hypothesis(alike[0]["system"], number, source, text, reference),
                        statistics.fmean(row["human"] for row in alike),
                        document,
                    )
                    for text, alike in by_text.items()
                ]
            )
    return found


def worth(segment: list[Rated]) -> float:
    """Short segments on which people told systems apart teach most for their tokens."""
    size = statistics.fmean(len(row.hypothesis.translation.encode()) for row in segment)
    return statistics.pstdev(math.sqrt(-row.rating) for row in segment) / math.sqrt(size + 60)


def damaged(segment: list[Rated], pool: list[str], name: str, kinds: int) -> list[Rated]:
    best = max(segment, key=lambda row: row.rating)
    chance = random.Random(stable_seed(name, best.hypothesis.segment))
    chosen = chance.sample(list(PENALTIES)[1:], kinds)
    if chance.random() < 0.5:
        chosen.insert(0, "untranslated")
    rows = []
    for kind in chosen:
        text = DAMAGES[kind](best.hypothesis, pool, chance)
        if text and text != best.hypothesis.translation:
            spoiled = dataclasses.replace(best.hypothesis, system=kind, translation=text)
            rows.append(
                Rated(spoiled, max(MQM_FLOOR, best.rating - PENALTIES[kind]), best.document, True)
            )
    return rows


def rated_set(path: Path, reference: bool) -> RatedSet:
    domain, pair = path.stem.split(".")
    ranked = sorted(segments(path), key=worth, reverse=True)
    pool = [segment[0].hypothesis.reference for segment in ranked]
    rows, left = [], ROWS[domain, reference]
    if LEFT_OUT in pair:
        left = min(left, LEFT_OUT_ROWS)
    for segment in ranked:
        if left > 0:
            rows += segment + damaged(segment, pool, path.name, 1 if reference else 2)
            left -= len(segment)
    if not reference:
        rows = [
            dataclasses.replace(r, hypothesis=dataclasses.replace(r.hypothesis, reference=None))
            for r in rows
        ]
    return RatedSet(parse_pair(pair), rows)


def make_head(model, files: list[Path], reference: bool) -> None:
    unseen = [rated_set(path, reference) for path in files if LEFT_OUT in path.stem]
    sets = [rated_set(path, reference) for path in files if LEFT_OUT not in path.stem]
    settings = FitSettings(model=model_facts(model.info), reference=reference, prompted=False)
    result, head = evaluate.fit(model, sets, None, settings, "MQM")
    scores = [
        scored.score
        for languages, rows in unseen
        for scored in Judge(model, fitted_prompt(head), languages).score(
            [r.hypothesis for r in rows]
        )
    ]
    carried = evaluate.agreement(unseen, {HEAD: scores}, settings)
    head = dataclasses.replace(head, held_out=head.held_out + evaluate.held_out_figures(carried))
    path = HEADS / f"{MODEL}{'' if reference else '-noref'}.head"
    write_head(head, path)
    path.chmod(0o644)
    print(f"{path.name}: {head.rows} rows")
    for title, each in (("cross-validated", result), (f"left out ({LEFT_OUT})", carried)):
        for row in each.summary:
            figures = {key: (row[key], row[f"{key}_ci"]) for key in ("acc_eq", "tau_b") if row[key]}
            shown = "".join(
                f"  {k} {v:.3f} ({ci[0]:.2f} to {ci[1]:.2f})" for k, (v, ci) in figures.items()
            )
            print(f"  {title}, n={row['n']}, {row['metric']}:{shown}")


def main() -> None:
    files = sorted((Path(sys.argv[1]) / "mqm-pool").glob("*.jsonl"))
    with (
        progress_display(console(stderr=True), False) as progress,
        Run({"progress": progress}) as run,
    ):
        model = run.model(MODEL)
        for reference in (True, False):
            make_head(model, files, reference)


if __name__ == "__main__":
    main()
