"""`make-choices`."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.errors import InputError
from offline_eval.methods.choice.building import (
    WRONG_OPTIONS,
    LabelSets,
    SetBuilder,
    balanced,
    label_sets,
)
from offline_eval.methods.choice.phrasing import Drafter, check_covered, unasked
from offline_eval.methods.choice.set_rows import set_item, set_summary
from offline_eval.methods.choice.settings import SetSettings
from offline_eval.readers.clips import check_clips
from offline_eval.readers.in_memory import Table, as_table
from offline_eval.readers.labelled import read_labelled
from offline_eval.readers.phrasings import format_phrasings, read_phrasings
from offline_eval.readers.text import File, clean
from offline_eval.results.result import Evaluation, model_facts
from offline_eval.storage import check_writable, expanded, write_whole
from offline_eval.values.arguments import at_least, check_among
from offline_eval.values.dataset import LETTERS, Labelled, Phrasing


def make_choices(
    labelled: Table,
    output: File,
    *,
    model: File | None = None,
    examples: Sequence[str] = (),
    questions: File | None = None,
    phrasings: int = 50,
    review: bool = False,
    choices: int = 4,
    wrong: str | None = None,
    per_task: int | None = None,
    audio_root: File | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Build a single-choice set from labelled clips or texts, and write it to `output`.

    `questions` is the file of phrasings. It is read if it exists, and written if not. With
    `review` the run stops there.
    """
    with Run(options) as run:
        if run.dry_run:
            raise InputError("make-choices has no dry run. `review` stops after the phrasings.")
        check_among(WRONG_OPTIONS, wrong, "wrong")
        settings = SetSettings(
            choices=at_least(2, choices, "choices", len(LETTERS)), wrong=wrong, seed=run.seed
        )
        builder = SetBuilder(settings)
        target = expanded(output)
        labelled = as_table(labelled, "labelled")
        check_writable(target, [".json"], [Path(labelled)])
        file = expanded(questions) if questions else target.with_suffix(".questions.txt")
        everything = read_labelled(labelled, audio_root, run.files)
        builder.check(everything)
        labels = label_sets(everything)
        most = None if per_task is None else at_least(1, per_task, "per_task")
        rows = balanced(everything, most, run.seed, run.warnings)
        check_clips([row.clip for row in rows if row.clip], "Mend their paths, or replace them.")
        if wrong == "model" and model is None:
            raise InputError("`wrong='model'` needs a `model` to write the options.")
        writer = run.model(model) if model else None
        given = [" ".join(clean(text).split()) for text in examples if clean(text)]
        drafter = Drafter(given, writer, phrasings, run.seed)
        known = _phrasings(file, unasked(rows), labels, drafter, run)
        built, notices = ([], []) if review else builder.build(rows, labels, known, writer)
        items = [set_item(number, each, target.parent) for number, each in enumerate(built)]
        if not review:
            text = json.dumps(items, ensure_ascii=False, indent=1)
            write_whole(target, text.encode(errors="backslashreplace").decode() + "\n")
        settings = dataclasses.replace(
            settings,
            model=model_facts(writer.info) if writer else None,
            output=None if review else str(target),
            questions=str(file) if known else None,
        )
        return run.finish(Evaluation("make-choices", settings, set_summary(built), items, notices))


def _phrasings(
    file: Path, rows: list[Labelled], labels: LabelSets, drafter: Drafter, run: Run
) -> list[Phrasing]:
    """Read from `file`, which is written first if it is not there."""
    if not rows:
        return []
    if not file.exists():
        check_writable(file, [".txt"])
        at_least(1, drafter.count, "phrasings", most=5000)
        drafts = [each for r in rows for each in drafter.draft(r, labels[r.task, ""], run.warnings)]
        write_whole(file, format_phrasings(drafts))
    elif drafter.examples:
        run.warnings.append(f"{file} exists, so `examples` is not used. Delete it to start anew.")
    known = read_phrasings(file, run.files)
    check_covered(rows, known, str(file))
    return known
