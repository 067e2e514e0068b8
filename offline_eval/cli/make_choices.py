import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import offline_eval
from offline_eval.cli import options, output
from offline_eval.errors import InputError


@options.with_shared_options
def make_choices(
    shared: options.WithEngine,
    labelled: Annotated[
        Path, Argument(help="One folder a label, or a table with label and path or text.")
    ],
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="Writes phrasings, and options if asked."),
    ] = None,
    example: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="A phrasing of the question. Give three."),
    ] = None,
    questions: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The phrasings: read if it exists, and written if not.",
            show_default="SET.questions.txt",
        ),
    ] = None,
    phrasings: Annotated[int, Option(metavar="N", help="Phrasings to aim for, a task.")] = 50,
    review: Annotated[
        bool, Option("--review", help="Stop after the phrasings, so that you can edit them.")
    ] = False,
    choices: Annotated[int, Option("--options", metavar="N", help="Options a question.")] = 4,
    wrong: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Where wrong options come from: data, labels or model.",
            show_default="data, or else labels",
        ),
    ] = None,
    per_task: Annotated[
        int | None,
        Option(metavar="N", help="The most questions a task.", show_default="the smallest task's"),
    ] = None,
    audio_root: options.AudioRoot = None,
) -> None:
    """Build a single-choice set from labelled clips or texts, and write it to -o SET.json."""
    if len(shared.output or []) != 1 or shared.no_text:
        raise InputError("Name one file for the set, with its text: -o SET.json.")
    result = output.evaluate(
        "make-choices",
        offline_eval.make_choices,
        dataclasses.replace(shared, output=None),
        labelled=labelled,
        output=(shared.output or [])[0],
        model=model,
        examples=example or (),
        questions=questions,
        phrasings=phrasings,
        review=review,
        choices=choices,
        wrong=wrong,
        per_task=per_task,
        audio_root=audio_root,
    )
    output.show(result, shared)
