from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import offline_eval
from offline_eval.cli import options, output

_AUDIO = "Audio"


@options.with_shared_options
def choice(
    shared: options.WithEngine,
    data: Annotated[
        list[Path] | None,
        Argument(help="AIR-Bench's JSON or folder, OpenTriviaQA's files, or tables."),
    ] = None,
    models: options.Models = None,
    scoring: Annotated[
        str,
        Option(
            metavar="NAME",
            help="letter: weigh the letters. text: weigh each option's words. "
            "generate: parse a free reply.",
        ),
    ] = "letter",
    rotate: Annotated[
        bool, Option("--rotate", help="Ask with the right answer in every position.")
    ] = False,
    responses: Annotated[
        Path | None, Option(metavar="FILE", help="Score an AIR-Bench results file, with no model.")
    ] = None,
    per_task: Annotated[
        int | None, Option(metavar="N", help="Use a seeded sample of this size from each task.")
    ] = None,
    limit: options.Limit = None,
    audio_root: options.AudioRoot = None,
    mmproj: Annotated[
        Path | None,
        Option(metavar="FILE", help="An audio model's projector.", rich_help_panel=_AUDIO),
    ] = None,
    transcriber: Annotated[
        str | None,
        Option(metavar="NAME|DIR", help="Whisper, for any chat model.", rich_help_panel=_AUDIO),
    ] = None,
    no_audio: Annotated[
        bool, Option("--no-audio", help="Ask without the clips.", rich_help_panel=_AUDIO)
    ] = False,
) -> None:
    """Ask single-choice questions, on text or on audio."""
    result = output.evaluate(
        "choice",
        offline_eval.choice,
        shared,
        data=data,
        models=models,
        scoring=scoring,
        rotate=rotate,
        responses=responses,
        per_task=per_task,
        limit=limit,
        audio_root=audio_root,
        mmproj=mmproj,
        transcriber=transcriber,
        audio=not no_audio,
    )
    output.show(result, shared)
