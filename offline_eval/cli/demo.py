import contextlib
from importlib import resources
from pathlib import Path
from typing import Annotated

from typer import Option

from offline_eval.cli import options, output
from offline_eval.errors import InputError

_STARTERS = ["smollm2-135m", "smollm2-360m"]
_TOPICS = ["music", "drellish yarmology"]


def demo(
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="Your own model, in place of the starters."),
    ] = None,
) -> None:
    """Run GEMBA and response dispersion on small built-in examples."""
    from offline_eval.library.catalog import RECOMMENDED_JUDGE
    from offline_eval.library.find import find, installed

    chat_models = [each.name for each in installed() if each.kind == "gguf"]
    models = [model] if model else [name for name in _STARTERS if name in chat_models]
    starters_only = bool(models) and not model
    models = models or _smallest_usable(chat_models) or _STARTERS
    for name in models:
        find(name, "gguf")
    examples = Path(str(resources.files("offline_eval") / "examples"))
    shared = options.WithEngine()
    output.say("1. A model scores three translations of 20 German sentences.\n", "bold")
    output.evaluate(
        "gemba",
        shared,
        model=models[-1],
        languages="de-en",
        source=examples / "source.de",
        reference=examples / "reference.en",
        translations=[examples / f"{system}.en" for system in ("careful", "hasty", "garbled")],
    )
    output.say(
        "\n2. Each model is asked 100 times for a name, on a real topic and on a made-up one.\n",
        "bold",
    )
    output.evaluate("dispersion", shared, models=models, topics=_TOPICS)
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
