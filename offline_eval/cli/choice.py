from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from offline_eval.cli import options, output

_AUDIO = "Audio"


@options.with_shared_options
def choice(
    shared: options.WithEngine,
    data: Annotated[
        list[Path] | None,
        Argument(help="Questions: tables, AIR-Bench's JSON or folder, or OpenTriviaQA files."),
    ] = None,
    models: options.Models = None,
    scoring: Annotated[
        str,
        Option(
            metavar="NAME",
            help="How the model's pick is read. letter: its likeliest letter. text: its "
            "likeliest option, in words. generate: its free reply.",
        ),
    ] = "letter",
    rotate: Annotated[
        bool, Option("--rotate", help="Ask each question once per position of the answer.")
    ] = False,
    system: options.System = None,
    template: options.QuestionTemplate = None,
    responses: Annotated[
        Path | None, Option(metavar="FILE", help="Score an AIR-Bench results file, with no model.")
    ] = None,
    per_task: Annotated[
        int | None, Option(metavar="N", help="Use N random questions from each task.")
    ] = None,
    limit: options.Limit = None,
    audio_root: options.AudioRoot = None,
    mmproj: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="The projector file of an audio model.", rich_help_panel=_AUDIO
        ),
    ] = None,
    transcriber: Annotated[
        str | None,
        Option(
            metavar="NAME|DIR",
            help="A Whisper model that turns the clips into text.",
            rich_help_panel=_AUDIO,
        ),
    ] = None,
    no_audio: Annotated[
        bool,
        Option(
            "--no-audio",
            help="Leave the clips out, to see what can be guessed.",
            rich_help_panel=_AUDIO,
        ),
    ] = False,
) -> None:
    """Ask single-choice questions, on text or on audio."""
    output.evaluate("choice", **locals())
