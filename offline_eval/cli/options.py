"""The options that several commands share, declared once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

_OUTPUT, _ENGINE = "Output", "Engine"

Model = Annotated[
    str, Option("--model", "-m", metavar="MODEL", help="A GGUF file, or a name from `models list`.")
]
Models = Annotated[
    list[str] | None,
    Option("--model", "-m", metavar="MODEL", help="A GGUF file or a model's name. Repeat it."),
]
Languages = Annotated[
    str, Option("--languages", "-l", metavar="PAIR", help="zh-en, German:English or en:pt-BR.")
]
Prompt = Annotated[
    str | None,
    Option(metavar="NAME", help="meaning, da, sqm, stars, classes or mqm.", show_default="meaning"),
]
Scoring = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="expected: the mean over all valid answers. paper: generate, parse and retry.",
        show_default="expected",
    ),
]
Template = Annotated[
    Path | None, Option(metavar="FILE", help="Your own wording. Its scale comes from --prompt.")
]
Segments = Annotated[
    str | None, Option(metavar="FIRST-LAST", help="Use only these segments, as in 101-200.")
]
Limit = Annotated[int | None, Option(metavar="N", help="Use a seeded sample of this size.")]
Json = Annotated[bool, Option("--json", help="Print it as JSON.")]
Seed = Annotated[int, Option(metavar="N", help="Seeds all that is drawn by chance.")]
AudioRoot = Annotated[
    Path | None,
    Option(metavar="DIR", help="Where the clips' paths start.", show_default="the file's folder"),
]
NoText = Annotated[
    bool,
    Option(
        "--no-text", help="Leave your text and paths out of the output.", rich_help_panel=_OUTPUT
    ),
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.", rich_help_panel=_OUTPUT)]


@dataclass(frozen=True)
class Output:
    """For every command that gives a Result."""

    json: Annotated[
        bool, Option("--json", help="Print the result as JSON.", rich_help_panel=_OUTPUT)
    ] = False
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Also save the result: .json, .jsonl, .csv, .tsv, .xlsx, .md, .tex or .html.",
            rich_help_panel=_OUTPUT,
        ),
    ] = None
    no_text: NoText = False
    quiet: Quiet = False
    verbose: Annotated[
        bool,
        Option("--verbose", "-v", help="Report time, tokens and reuse.", rich_help_panel=_OUTPUT),
    ] = False

    def keywords(self) -> dict[str, Any]:
        return {}


@dataclass(frozen=True)
class Shared(Output):
    """For the commands that read the user's files."""

    seed: Seed = 0
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The encoding of files that are not Unicode.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        return {"seed": self.seed, "encoding": self.encoding}


@dataclass(frozen=True)
class WithEngine(Shared):
    """For the commands that run a model."""

    threads: Annotated[
        int | None,
        Option(metavar="N", help="CPU threads.", show_default="cores", rich_help_panel=_ENGINE),
    ] = None
    ctx_size: Annotated[
        int | None,
        Option(
            "--ctx-size",
            "-c",
            metavar="N",
            help="The most tokens in a prompt with its reply.",
            show_default="8192",
            rich_help_panel=_ENGINE,
        ),
    ] = None
    gpu_layers: Annotated[
        int,
        Option(
            "--gpu-layers",
            "-ngl",
            metavar="N",
            help="Layers on the GPU, where a GPU build is installed.",
            show_default="all",
            rich_help_panel=_ENGINE,
        ),
    ] = -1
    no_cache: Annotated[
        bool,
        Option("--no-cache", help="Neither read nor write the journal.", rich_help_panel=_ENGINE),
    ] = False
    raw: Annotated[
        bool,
        Option("--raw", help="Send plain text, with no chat template.", rich_help_panel=_ENGINE),
    ] = False

    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Decode on this Dask cluster.", rich_help_panel=_ENGINE),
    ] = None
    dry_run: Annotated[
        bool,
        Option("--dry-run", help="Only tell what the run would cost.", rich_help_panel=_ENGINE),
    ] = False

    def keywords(self) -> dict[str, Any]:
        names = ("threads", "ctx_size", "gpu_layers", "raw", "scheduler", "dry_run")
        engine = {name: getattr(self, name) for name in names}
        return super().keywords() | engine | {"cache": not self.no_cache}


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of the command's first parameter as options of their own."""
    first, *own = inspect.signature(command).parameters.values()
    fields = inspect.signature(first.annotation).parameters
    parameters = [*own, *fields.values()]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        command(first.annotation(**{name: values.pop(name) for name in fields}), **values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
