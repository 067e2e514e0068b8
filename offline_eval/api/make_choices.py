"""`make-choices`."""

import dataclasses
import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions, at_least, check_among
from offline_eval.dataset import LETTERS, Labelled, Phrasing
from offline_eval.errors import InputError
from offline_eval.methods.choice.building import (
    WRONG_OPTIONS,
    Built,
    SetBuilder,
    balanced,
    labels_by_task,
    written_by,
)
from offline_eval.methods.choice.schema import SetItem, SetRow
from offline_eval.methods.choice.settings import SetSettings
from offline_eval.methods.choice.writing import write_phrasings
from offline_eval.methods.verdict import grouped
from offline_eval.readers.clips import check_clips
from offline_eval.readers.held import Table, as_table
from offline_eval.readers.labelled import read_labelled
from offline_eval.readers.phrasings import format_phrasings, read_phrasings
from offline_eval.readers.text import File, clean
from offline_eval.request import Model
from offline_eval.result import Evaluation, model_facts
from offline_eval.storage import check_writable, write_whole
from offline_eval.templates import built_in
from offline_eval.words import counted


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
        target, labelled = Path(output), as_table(labelled, "labelled")
        check_writable(target, [".json"], [Path(labelled)])
        file = Path(questions) if questions else target.with_suffix(".questions.txt")
        everything = read_labelled(labelled, audio_root, run.files)
        builder.check(everything)
        labels = labels_by_task(everything)
        most = None if per_task is None else at_least(1, per_task, "per_task")
        rows = balanced(everything, most, run.seed)
        warnings = run.files.warnings
        if len(rows) < len(everything):
            left = counted(len(everything) - len(rows), "row")
            warnings.append(f"Balancing the tasks left out {left}. `per_task` sets their size.")
        check_clips([row.clip for row in rows if row.clip], "Mend their paths, or replace them.")
        if wrong == "model" and model is None:
            raise InputError("`wrong='model'` needs a `model` to write the options.")
        writer = run.model(model) if model else None
        unasked = {row.task: row for row in rows if not row.question}
        if unasked and not file.exists():
            check_writable(file, [".txt"])
            at_least(1, phrasings, "phrasings", most=5000)
            drafts = [
                each
                for task, row in unasked.items()
                for each in _draft(row, labels[task], examples, writer, phrasings, run)
            ]
            write_whole(file, format_phrasings(drafts))
        elif unasked and examples:
            warnings.append(f"{file} exists, so `examples` is not used. Delete it to start anew.")
        known = read_phrasings(file, run.files) if unasked else []
        for task in unasked:
            if not any(each.task in (None, task) for each in known):
                raise InputError(f'{file} has no question for the task "{task}". Add one.')
        built, notices = ([], []) if review else builder.build(rows, labels, known, writer)
        items = [_row(number, each, target.parent) for number, each in enumerate(built)]
        if not review:
            text = json.dumps(items, ensure_ascii=False, indent=1)
            write_whole(target, text.encode(errors="backslashreplace").decode() + "\n")
        facts = model_facts(writer.info) if writer else None
        settings = dataclasses.replace(
            settings,
            model=facts,
            output=None if review else str(target),
            questions=str(file) if unasked else None,
        )
        return run.finish(Evaluation("make-choices", settings, _summary(built), items, notices))


def _draft(
    row: Labelled,
    labels: list[str],
    examples: Sequence[str],
    writer: Model | None,
    count: int,
    run: Run,
) -> list[Phrasing]:
    """The examples for a task, and then what the model makes of them."""
    given = [" ".join(clean(text).split()) for text in examples if clean(text)]
    texts = given or built_in(f"choice-examples-{'clip' if row.clip else 'text'}.txt").split("\n")
    drafts = [Phrasing(text, "user" if given else "offline-eval", row.task) for text in texts]
    if writer is None:
        run.files.warnings.append(f"With no `model`, {row.task} has only the example questions.")
        return drafts
    wanted = max(0, count - len(texts))
    written = write_phrasings(writer, texts, labels, wanted, run.seed)
    if len(written) < wanted:
        run.files.warnings.append(
            f"{writer.info.name} wrote {len(written)} usable phrasings for {row.task}, of the "
            f"{wanted} wanted. Add your own to the file, or use a larger model."
        )
    return drafts + [Phrasing(text, written_by(writer), row.task) for text in written]


def _row(number: int, built: Built, folder: Path) -> SetItem:
    origin = built.origin
    row: SetItem = {}
    if origin.clip:
        clip = origin.clip.parent.resolve() / origin.clip.name
        row["path"] = Path(os.path.relpath(clip, folder.resolve())).as_posix()
    return row | {
        "question": built.question.text,
        **{f"choice_{k.lower()}": text for k, text in zip(LETTERS, built.options, strict=False)},
        "answer_gt": origin.label,
        "task_name": origin.task,
        "dataset_name": "own",
        "uniq_id": number,
        "question_by": built.question.author,
        "options_by": built.options_by,
    }


def _summary(built: Sequence[Built]) -> list[SetRow]:
    return [
        {
            "task": task,
            "n": len(own),
            "labels": len({each.origin.label for each in own}),
            "question_by": dict(Counter(each.question.author for each in own)),
            "options_by": dict(Counter(each.options_by for each in own)),
        }
        for task, own in grouped(built, lambda each: each.origin.task).items()
    ]
