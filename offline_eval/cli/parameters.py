"""Turn a class of options into the parameters of a command, as Typer reads them."""

import dataclasses
import glob
import inspect
import os
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from offline_eval.errors import InputError
from offline_eval.readers.text import STANDARD_INPUT
from offline_eval.values.options import OUTPUT, PANELS, Option, Options, declared

_PATHS = ("FILE", "DIR", "FILE|FOLDER", "RESULT.json")

Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]


@dataclass(frozen=True)
class Output(Options):
    """The options of every command that gives a Result, which no function has."""

    json: Annotated[bool, Option("Print the result as JSON.", panel=OUTPUT)] = False
    output: Annotated[
        Sequence[Path],
        Option(
            "Also save the result: .json, .jsonl, .csv, .tsv, .xlsx, .md, .tex or .html.",
            "FILE",
            "--output -o",
            repeats=True,
            panel=OUTPUT,
        ),
    ] = ()
    no_text: Annotated[
        bool, Option("Leave your text, names and paths out of the output.", panel=OUTPUT)
    ] = False
    quiet: Annotated[bool, Option("Show no progress.", flags="--quiet -q", panel=OUTPUT)] = False
    verbose: Annotated[
        bool, Option("Also print the time and tokens used.", flags="--verbose -v", panel=OUTPUT)
    ] = False


@dataclass(frozen=True)
class PlotOutput(Output):
    plot: Annotated[Path | None, Option("Draw the calibration curve, as PNG or SVG.", "FILE")] = (
        None
    )


def parameters_of(*kinds: type[Options]) -> list[inspect.Parameter]:
    """The usual ones first, and then panel by panel."""
    found = []
    for kind in kinds:
        options = declared(kind)
        # A class's own options come before those that it inherits.
        in_order = sorted(fields(kind), key=lambda each: each.name not in kind.__annotations__)
        found += [(each, options[each.name]) for each in in_order if each.name in options]
    found.sort(key=lambda pair: (None, *PANELS).index(pair[1].panel))
    return [_parameter(*pair) for pair in found]


def keywords_for(kind: type[Options], values: Mapping[str, Any]) -> dict[str, Any]:
    """What was not given keeps its default. A flag turns a default of True off."""
    keywords = {}
    for each in fields(kind):
        value = values[each.name] if each.name in declared(kind) else None
        if value is not None:
            keywords[each.name] = not value if each.default is True else value
    return keywords


def as_paths(value: Any) -> Any:
    """With "-" as the standard input, and the wildcards that a shell has left, as on Windows."""
    if isinstance(value, list):
        return [path for each in value for path in _matches(each)]
    first, *others = _matches(value)
    if others:
        raise InputError(f"{value} matches {len(others) + 1} files, and one is needed. Name it.")
    return first


def wildcard_matches(name: str) -> list[str]:
    name = name if os.path.lexists(name) else os.path.expanduser(name)  # noqa: PTH111
    return [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name]  # noqa: PTH207


def _matches(value: Any) -> list[Any]:
    if not isinstance(value, Path):
        return [value]
    if value == Path("-"):
        return [STANDARD_INPUT]
    return list(map(Path, wildcard_matches(str(value))))


def _parameter(declaration: dataclasses.Field[Any], option: Option) -> inspect.Parameter:
    kind = _value_type(declaration, option)
    default = declaration.default
    flags = option.flags.split() or [
        ("--no-" if default is True else "--") + declaration.name.replace("_", "-")
    ]
    if option.repeats or option.value.endswith("..."):
        kind = list[kind]  # type: ignore[valid-type]
        default = default if default is MISSING else None
    if default is True:
        default = False
    if default is MISSING or option.required:
        default = inspect.Parameter.empty
    shown: dict[str, Any] = {
        "help": option.help,
        "metavar": option.value or None,
        "show_default": option.usual or True,
        "rich_help_panel": option.panel,
    }
    info = typer.Argument(**shown) if option.is_argument else typer.Option(*flags, **shown)
    return inspect.Parameter(
        declaration.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind, info],
    )


def _value_type(declaration: dataclasses.Field[Any], option: Option) -> Any:
    if option.value.removesuffix("...") in _PATHS:
        return Path
    if len(option.value.split()) == 2:
        return tuple[str, str]
    annotated = get_args(declaration.type)[0]
    first = (get_args(annotated) or [annotated])[0]
    return first if first in (bool, int, float) else str
