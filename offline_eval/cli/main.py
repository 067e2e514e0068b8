"""The `offline-eval` command."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Annotated, NoReturn

import typer

from offline_eval.cli import (
    bundle,
    cache,
    check_judge,
    choice,
    comparison,
    demo,
    dispersion,
    doctor,
    gemba,
    make_choices,
    meta,
    models,
    output,
    qa,
)
from offline_eval.errors import InputError, OfflineEvalError, describe_fault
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
    doctor.doctor,
):
    app.command()(command)


def _add_group(name: str, summary: str, **commands: Callable[..., None]) -> None:
    group = typer.Typer(help=summary, no_args_is_help=True)
    for word, function in commands.items():
        group.command(word)(function)
    app.add_typer(group, name=name)


_add_group(
    "models",
    "List, fetch, quantize and verify models.",
    list=models.list_models,
    pull=models.pull,
    quantize=models.quantize,
    verify=models.verify,
)
_add_group(
    "bundle",
    "Carry the program and models to a machine with no network.",
    create=bundle.create,
    install=bundle.install,
)
_add_group("cache", "See and remove what is stored.", info=cache.info, clear=cache.clear)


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


def uses_network(arguments: Sequence[str]) -> bool:
    """The workers refuse it all the same."""
    fetches = tuple(arguments[:2]) in (("models", "pull"), ("bundle", "create"))
    return fetches or any(each.partition("=")[0] == "--scheduler" for each in arguments)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    output.say(f"Warning: {message}", "yellow")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = spread_values(sys.argv[1:])
    if not uses_network(arguments):
        refuse_network()
    warnings.showwarning = _show_warning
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
        _fail(f"Error: {describe_fault(error)}", _FAILED)


def _fail(message: str, code: int) -> NoReturn:
    output.say(message, "red")
    sys.exit(code)
