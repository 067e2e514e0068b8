from importlib import resources
from pathlib import Path
from typing import Annotated

from typer import Option

from offline_eval.cli import options, output

_STARTERS = ["smollm2-135m", "smollm2-360m"]


def demo(
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="Your own model, in place of the starters."),
    ] = None,
) -> None:
    """Run GEMBA and response dispersion on small built-in examples."""
    from offline_eval.library.catalog import RECOMMENDED_JUDGE
    from offline_eval.library.find import find

    models = [model] if model else _STARTERS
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
    output.say("\n2. Each model answers one opinion question 30 times.\n", "bold")
    output.evaluate("dispersion", shared, models=models, topics="music", n=30)
    caution = (
        "These examples only show the mechanics."
        if model
        else "The starter models only show the mechanics: they are too small to judge anything."
    )
    output.say(
        f"\n{caution}\nFor the recommended judge: offline-eval models pull {RECOMMENDED_JUDGE}",
        "bold",
    )
