"""The `offline-eval` command."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer

from offline_eval.cli import bundle, commands, demo, models, output, upkeep
from offline_eval.cli.commands import Evaluating
from offline_eval.cli.flags import flags_of, repeated_options
from offline_eval.cli.parameters import PlotOutput
from offline_eval.comparison.options import CompareOptions, ShowOptions, ValidateOptions
from offline_eval.errors import InputError, OfflineEvalError, describe_fault
from offline_eval.methods.check_judge.options import CheckJudgeOptions
from offline_eval.methods.choice.options import ChoiceOptions
from offline_eval.methods.dispersion.options import DispersionOptions
from offline_eval.methods.divergence.options import DivergenceOptions
from offline_eval.methods.fit.options import FitOptions
from offline_eval.methods.gemba.options import GembaOptions
from offline_eval.methods.lint.options import LintOptions
from offline_eval.methods.make_choices.options import MakeChoicesOptions
from offline_eval.methods.meta.options import MetaOptions
from offline_eval.methods.pick.options import PickOptions
from offline_eval.methods.qa.options import GradeOptions, QaOptions
from offline_eval.methods.translate.options import TranslateOptions
from offline_eval.methods.triage.options import TriageOptions
from offline_eval.network import refuse_network
from offline_eval.version import __version__

_FAILED = 1
_BAD_INPUT = 2
_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# All values up to the next option belong to these, so that `-t systems/*.txt` works.
_MANY_VALUES = ("-t", "--translations", "--data", "--human", "--metric")

app = typer.Typer(
    help="Evaluate translations and local language models, with no network.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_TRANSLATIONS = "How good are these translations?"
_JUDGE = "Can I trust the judge?"
_MODELS = "Which model should I use?"
_RESULTS = "What do saved results say?"
_SETUP = "How do I set it up?"
# Under the user's question: each command, with the arguments of the example in its help.
_COMMANDS: dict[str, dict[str, tuple[Any, str]]] = {
    _TRANSLATIONS: {
        "triage": (
            Evaluating(TriageOptions),
            "locales -m smollm3-3b --out-dir reviewed -o report.html",
        ),
        "gemba": (
            Evaluating(GembaOptions, commands.gemba),
            "-m smollm3-3b -l de-en -s source.de -r reference.en -t a.en b.en",
        ),
        "lint": (Evaluating(LintOptions), "--data engine-a.xlf engine-b.xlf --glossary terms.csv"),
    },
    _JUDGE: {
        "check-judge": (
            Evaluating(CheckJudgeOptions),
            "-m smollm3-3b -l de-en -s text.de -r human.en",
        ),
        "meta": (Evaluating(MetaOptions), "--human de-en.mqm.seg.score --metric scores.json"),
        "fit": (
            Evaluating(FitOptions, makes=".head"),
            "ratings.csv -m smollm3-3b -l de-en -o ours.head",
        ),
    },
    _MODELS: {
        "pick": (
            Evaluating(PickOptions, commands.pick),
            "my-models --topic music --questions quiz.csv",
        ),
        "dispersion": (
            Evaluating(DispersionOptions),
            "-m smollm2-135m -m smollm2-360m --topic music",
        ),
        "choice": (Evaluating(ChoiceOptions), "quiz.csv -m smollm2-135m -m smollm2-360m"),
        "qa": (
            Evaluating(QaOptions, commands.qa, PlotOutput),
            "questions.csv -m smollm2-360m --judge smollm3-3b",
        ),
        "grade": (Evaluating(GradeOptions), "answers.csv --judge smollm3-3b"),
        "translate": (
            Evaluating(TranslateOptions, commands.translate),
            "-m a.gguf -m b.gguf -l de-en -s text.de --out-dir out",
        ),
        "divergence": (Evaluating(DivergenceOptions), "-m smollm2-135m --against smollm2-135m-f16"),
        "make-choices": (
            Evaluating(MakeChoicesOptions, commands.make_choices, makes=".json"),
            "clips -m smollm3-3b -o set.json",
        ),
    },
    _RESULTS: {
        "show": (Evaluating(ShowOptions), "scores.json --diff a b"),
        "compare": (Evaluating(CompareOptions), "before.json after.json"),
        "validate": (Evaluating(ValidateOptions), "dispersion.json quiz.json"),
        "report": (commands.report, "scores.json -o report.html"),
    },
    _SETUP: {
        "demo": (demo.demo, "-m smollm3-3b"),
        "doctor": (upkeep.doctor, "-m smollm3-3b"),
        "models list": (models.list_models, "--json"),
        "models pull": (models.pull, "smollm3-3b"),
        "models remove": (models.remove, "smollm2-360m"),
        "models quantize": (models.quantize, "smollm2-360m Q8_0"),
        "models verify": (models.verify, "smollm3-3b"),
        "bundle create": (bundle.create, "-m smollm3-3b -o lab.bundle"),
        "bundle install": (bundle.install, "lab.bundle"),
        "cache info": (upkeep.cache_info, "--json"),
        "cache clear": (upkeep.cache_clear, ""),
    },
}
_GROUPS = {
    "models": typer.Typer(help="List, fetch, remove, quantize and verify models."),
    "bundle": typer.Typer(help="Carry the program and models to a machine with no network."),
    "cache": typer.Typer(help="See and remove what is stored."),
}
for question, answering in _COMMANDS.items():
    for words, (function, example) in answering.items():
        group, _, name = words.rpartition(" ")
        if isinstance(function, Evaluating):
            function = function.as_command(name)
        epilog = f"Example: offline-eval {words} {example}".strip()
        panel = None if group else question
        _GROUPS.get(group, app).command(name, epilog=epilog, rich_help_panel=panel)(function)
for name, subcommands in _GROUPS.items():
    app.add_typer(subcommands, name=name, no_args_is_help=True, rich_help_panel=_SETUP)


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
        if argument.startswith("-") and argument != "-":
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


def _command(program: Any, arguments: Sequence[str]) -> Any:
    for word in arguments[:2]:
        program = getattr(program, "commands", {}).get(word, program)
    return program


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    output.warn(message)


def main() -> None:
    """Set up this process, and run its command."""
    # Searching the imports for garbage, as they load and again at exit, slows every start.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe would get the system's legacy encoding on Windows.
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    if not uses_network(sys.argv[1:]):
        refuse_network()
    warnings.showwarning = _show_warning
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run_command(sys.argv[1:])


def run_command(words: Sequence[str]) -> None:
    """It always ends in SystemExit."""
    arguments = spread_values(words)
    program = typer.main.get_command(app)
    parameters = _command(program, arguments).params
    output.COMMAND[:] = words
    output.FLAGS.clear()
    output.FLAGS.update(flags_of(parameters))
    try:
        for text in repeated_options(parameters, arguments):
            output.warn(text)
        program(arguments, prog_name="offline-eval")
    except OfflineEvalError as error:
        _fail(f"Error: {error}", _BAD_INPUT if isinstance(error, InputError) else _FAILED)
    except OSError as error:
        # If stdout is what failed, Python must not try to flush it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        _fail(f"Error: {error}", _FAILED)
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:  # Typer's code for Ctrl-C
            resumes = "cache" in output.FLAGS and "--no-cache" not in arguments
            output.say(
                "Interrupted. Run the same command again to resume." if resumes else "Interrupted."
            )
        raise
    except Exception as error:
        _fail(f"Error: {describe_fault(error)}", _FAILED)


def _fail(message: str, code: int) -> NoReturn:
    output.say(message, "red")
    sys.exit(code)
