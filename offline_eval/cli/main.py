"""The `offline-eval` command."""

import io
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from offline_eval.cli import (
    check_judge,
    choice,
    comparison,
    demo,
    dispersion,
    gemba,
    make_choices,
    meta,
    models,
    output,
    qa,
)
from offline_eval.errors import InputError, OfflineEvalError
from offline_eval.network import refuse_network
from offline_eval.version import __version__

_FAILED, _BAD_INPUT, _INTERRUPTED = 1, 2, 130
# All values up to the next option belong to these, so that `-t systems/*.txt` works.
_MANY_VALUES = ("-t", "--translations", "--human", "--metric")

app = typer.Typer(
    help="Evaluate translations and local language models, with no network.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    gemba.gemba,
    check_judge.check_judge,
    meta.meta,
    dispersion.dispersion,
    qa.qa,
    qa.grade,
    choice.choice,
    make_choices.make_choices,
    comparison.compare,
    comparison.validate,
    comparison.report,
):
    app.command()(command)

library = typer.Typer(help="List, fetch and quantize models.", no_args_is_help=True)
library.command("list")(models.list_models)
library.command()(models.pull)
library.command()(models.quantize)
app.add_typer(library, name="models")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"offline-eval {__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def spread_values(arguments: Sequence[str]) -> list[str]:
    """Typer gives an option one value, so `-t a b` becomes `-t a -t b`."""
    spread: list[str] = []
    option = None
    for argument in arguments:
        if argument.startswith("-"):
            name = argument.partition("=")[0]
            option = name if name in _MANY_VALUES else None
        elif option and spread[-1] != option:
            spread.append(option)
        spread.append(argument)
    return spread


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = spread_values(sys.argv[1:])
    if arguments[:2] != ["models", "pull"]:
        refuse_network()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(arguments, prog_name="offline-eval")
    except OfflineEvalError as error:
        _fail(f"Error: {error}", _BAD_INPUT if isinstance(error, InputError) else _FAILED)
    except OSError as error:
        # If stdout is what failed, Python must not try to flush it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        _fail(f"Error: {error}", _FAILED)
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:  # Typer's code for Ctrl-C
            kept = "" if "--no-cache" in arguments else " Run the same command again to resume."
            output.say(f"Interrupted.{kept}")
        raise
    except Exception as error:
        # The place and the type only: an exception's message can quote private text.
        frames = "".join(traceback.format_tb(error.__traceback__))
        _fail(f"{frames}Error: {type(error).__name__}, a fault of offline-eval itself.", _FAILED)


def _fail(message: str, code: int) -> NoReturn:
    output.say(message, "red")
    sys.exit(code)
