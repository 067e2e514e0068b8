import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from offline_eval.cli import options, output
from offline_eval.text.words import duration


@options.with_shared_options
def pick(
    shared: options.WithEngine,
    models: Annotated[
        list[str], Argument(metavar="MODEL|FOLDER...", help="Models, or folders of GGUF files.")
    ],
    topics: Annotated[
        list[str] | None,
        Option("--topic", metavar="TEXT", help="A field of knowledge. Can be repeated."),
    ] = None,
    questions: Annotated[
        Path | None,
        Option(metavar="FILE", help="Questions with answers. Without options they need --judge."),
    ] = None,
    system: options.System = None,
    template: options.QuestionTemplate = None,
    source: Annotated[
        Path | None,
        Option("--source", "-s", metavar="FILE", help="A text to translate, one segment per line."),
    ] = None,
    reference: options.Reference = None,
    languages: Annotated[
        str | None,
        Option(
            "--languages", "-l", metavar="PAIR", help="Source and target language, as in de-en."
        ),
    ] = None,
    judge: Annotated[
        str | None, Option(metavar="MODEL", help="The model that grades answers and translations.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Use N random questions.")] = None,
) -> None:
    """Say which of your models to keep."""
    parameters = dict(locals())
    parameters["models"] = [str(path) for name in models for path in output.wildcard_matches(name)]
    if not (shared.dry_run or shared.quiet):
        planning = dataclasses.replace(shared, dry_run=True)
        plan = output.run("pick", planning, {**parameters, "shared": None})
        steps = [f"  {row['model']}: about {duration(row['seconds'])}" for row in plan.summary]
        output.say("\n".join(["The plan:", *steps, plan.verdict[0], ""]))
    output.evaluate("pick", **parameters)
