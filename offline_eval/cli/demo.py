import contextlib
from importlib import resources
from pathlib import Path
from typing import Annotated

from typer import Option

from offline_eval.cli import output
from offline_eval.cli.evaluating import evaluate
from offline_eval.cli.parameters import Output
from offline_eval.errors import InputError
from offline_eval.methods.dispersion.options import DispersionOptions
from offline_eval.methods.gemba.options import GembaOptions
from offline_eval.methods.pick.options import PickOptions
from offline_eval.methods.triage.options import TriageOptions

_STARTERS = ["smollm2-135m", "smollm2-360m"]
# Enough to tell the two starters apart on two slow cores.
_PICKING_TIME = "4m"
_TOPICS = ["knitting", "drellish yarmology"]


def demo(
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="Your own model, in place of the starters."),
    ] = None,
) -> None:
    """Run the main jobs on small built-in examples."""
    from offline_eval.library.catalog import RECOMMENDED_JUDGE
    from offline_eval.library.find import find, installed

    chat_models = [each.name for each in installed() if each.kind == "gguf"]
    models = [model] if model else [name for name in _STARTERS if name in chat_models]
    starters_only = bool(models) and not model
    models = models or _smallest_usable(chat_models) or _STARTERS
    for name in models:
        find(name, "gguf")
    examples = Path(str(resources.files("offline_eval") / "examples"))
    if len(models) > 1:
        output.say("Which model should I keep?\n", "bold")
        evaluate("pick", PickOptions(models, max_time=_PICKING_TIME), Output())
    output.say("\nDoes a model know a topic? The second one is made up.\n", "bold")
    evaluate("dispersion", DispersionOptions(models[-1], _TOPICS), Output())
    output.say("\nWhich of three translations is best?\n", "bold")
    scoring = GembaOptions(
        model=models[-1],
        languages="de-en",
        source=examples / "source.de",
        reference=examples / "reference.en",
        translations=[examples / f"{system}.en" for system in ("careful", "hasty", "garbled")],
    )
    evaluate("gemba", scoring, Output())
    output.say("\nWhich of an app's strings can ship?\n", "bold")
    evaluate("triage", TriageOptions(examples / "recipes.de.po"), Output())
    caution = "These examples only show the mechanics."
    if starters_only:
        caution = (
            "The starter models only show the mechanics: they are too small to judge anything."
        )
    output.say(
        f"\n{caution}\nFor the recommended judge: offline-eval models pull {RECOMMENDED_JUDGE}",
        "bold",
    )


def _smallest_usable(names: list[str]) -> list[str]:
    from offline_eval.library.find import chat_model

    sizes = {}
    for name in names:
        with contextlib.suppress(InputError):
            sizes[name] = chat_model(name).size
    return sorted(sizes, key=sizes.__getitem__)[:1]
