"""The options that several commands share, declared once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from offline_eval.cli.panels import ENGINE, OUTPUT, in_panels

Model = Annotated[
    str, Option("--model", "-m", metavar="MODEL", help="A GGUF file, or a name from `models list`.")
]
Models = Annotated[
    list[str] | None,
    Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="A GGUF file or a model's name. Repeat it to compare models.",
    ),
]
Languages = Annotated[
    str,
    Option(
        "--languages",
        "-l",
        metavar="PAIR",
        help="Source and target language: zh-en, German:English or en:pt-BR.",
    ),
]
Prompt = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The judge's prompt: meaning, da, sqm, stars, classes or mqm.",
        show_default="meaning",
    ),
]
Scoring = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="expected: average over the scores that the judge might give. paper: take the one "
        "that it writes, as GEMBA's paper does. fitted: read it from inside the model, with a "
        "head that was fitted to people's ratings.",
        show_default="expected",
    ),
]
Head = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="A head from `fit`, or an earlier shipped one by its name. It implies fitted scoring.",
        show_default="the shipped one",
    ),
]
Reference = Annotated[
    Path | None,
    Option("--reference", "-r", metavar="FILE", help="A human translation to compare with."),
]
Source = Annotated[
    Path | None,
    Option(
        "--source",
        "-s",
        metavar="FILE",
        help="The source: a segment per line, or the source language's file of keys.",
    ),
]
Translations = Annotated[
    list[Path] | None,
    Option(
        "--translations",
        "-t",
        metavar="FILE...",
        help="One file per system: plain text, or a localization file.",
    ),
]
References = Annotated[
    list[Path] | None,
    Option(
        "--reference",
        "-r",
        metavar="FILE",
        help="A human translation to compare with. Can be repeated.",
    ),
]
Data = Annotated[
    list[Path] | None,
    Option(
        metavar="FILE...",
        help="Instead of -s and -t: XLIFF, TMX or PO files, a folder for each system, "
        "or a table with source and translation, or with a column per system.",
    ),
]
Systems = Annotated[
    list[str] | None,
    Option(
        "--system",
        metavar="COLUMN",
        help="A column of --data that holds a system. Can be repeated.",
        show_default="all with text",
    ),
]
StatedLanguages = Annotated[
    str | None,
    Option(
        "--languages",
        "-l",
        metavar="PAIR",
        help="Source and target language: zh-en, German:English or en:pt-BR.",
        show_default="as the files state",
    ),
]
System = Annotated[
    Path | None, Option(metavar="FILE", help="The system prompt that the model will have in use.")
]
QuestionTemplate = Annotated[
    Path | None,
    Option(metavar="FILE", help="Your own prompt, with {question} and, for passages, {context}."),
]
Glossary = Annotated[
    Path | None,
    Option(metavar="FILE", help="A table of source and target terms, to check against."),
]
Skip = Annotated[
    list[str] | None, Option(metavar="CHECK", help="Turn a check off. Can be repeated.")
]
Accept = Annotated[
    Path | None,
    Option(metavar="FILE", help="Findings that a person has accepted, from lint -o NAME.accept."),
]
Sheets = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="Read only this sheet of a spreadsheet. Can be repeated.",
        show_default="all that fit",
    ),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The encoding of files that are not Unicode.")
]
Template = Annotated[
    Path | None, Option(metavar="FILE", help="Your own prompt. Its scale is that of --prompt.")
]
Segments = Annotated[
    str | None, Option(metavar="FIRST-LAST", help="Use only these segments, as in 101-200.")
]
Limit = Annotated[int | None, Option(metavar="N", help="Use a random sample of N items.")]
Baseline = Annotated[
    str | None, Option(metavar="SYSTEM", help="Test every other system against this one.")
]
Worst = Annotated[
    int, Option(metavar="N", min=0, help="Show the N worst translations.", show_default=False)
]
Json = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]
Seed = Annotated[int, Option(metavar="N", help="Random seed.")]
AudioRoot = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        help="The folder that the clips' paths are relative to.",
        show_default="the file's folder",
    ),
]
NoText = Annotated[
    bool,
    Option(
        "--no-text",
        help="Leave your text, names and paths out of the output.",
        rich_help_panel=OUTPUT,
    ),
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.", rich_help_panel=OUTPUT)]


@dataclass(frozen=True)
class Output:
    """For every command that gives a Result."""

    json: Annotated[
        bool, Option("--json", help="Print the result as JSON.", rich_help_panel=OUTPUT)
    ] = False
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Also save the result: .json, .jsonl, .csv, .tsv, .xlsx, .md, .tex or .html.",
            rich_help_panel=OUTPUT,
        ),
    ] = None
    no_text: NoText = False
    quiet: Quiet = False
    verbose: Annotated[
        bool,
        Option(
            "--verbose", "-v", help="Also print the time and tokens used.", rich_help_panel=OUTPUT
        ),
    ] = False

    def keywords(self) -> dict[str, Any]:
        """Its own options, beyond those of the output."""
        added = vars(self).keys() - Output.__annotations__.keys()
        return {name: getattr(self, name) for name in added}


@dataclass(frozen=True)
class Shared(Output):
    """For the commands that read the user's files."""

    seed: Seed = 0
    encoding: Encoding = None


@dataclass(frozen=True)
class WithEngine(Shared):
    """For the commands that run a model."""

    sheet: Sheets = None
    threads: Annotated[
        int | None,
        Option(metavar="N", help="CPU threads.", show_default="cores", rich_help_panel=ENGINE),
    ] = None
    ctx_size: Annotated[
        int | None,
        Option(
            "--ctx-size",
            "-c",
            metavar="N",
            help="The most tokens in a prompt with its reply.",
            show_default="8192",
            rich_help_panel=ENGINE,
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
            rich_help_panel=ENGINE,
        ),
    ] = -1
    no_cache: Annotated[
        bool,
        Option("--no-cache", help="Neither read nor write the cache.", rich_help_panel=ENGINE),
    ] = False
    raw: Annotated[
        bool,
        Option("--raw", help="Send plain text, with no chat template.", rich_help_panel=ENGINE),
    ] = False

    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS", help="Run the model on this Dask cluster.", rich_help_panel=ENGINE
        ),
    ] = None
    dry_run: Annotated[
        bool,
        Option(
            "--dry-run",
            help="Estimate the time and memory, and run nothing.",
            rich_help_panel=ENGINE,
        ),
    ] = False


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of the command's first parameter as options of their own."""
    first, *declared = inspect.signature(command).parameters.values()
    fields = inspect.signature(first.annotation).parameters
    parameters = in_panels([*declared, *fields.values()])

    @functools.wraps(command)
    def run(**values: Any) -> None:
        command(first.annotation(**{name: values.pop(name) for name in fields}), **values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
