import json
from typing import Annotated

from typer import Argument, Option

from offline_eval.cli import output
from offline_eval.cli.parameters import Json, Quiet
from offline_eval.errors import RunError
from offline_eval.render.layout import Table
from offline_eval.text.words import file_size


def list_models(
    as_json: Annotated[bool, Option("--json", help="Print the list as JSON, with paths.")] = False,
) -> None:
    """Show the models on this machine, and those that can be pulled by name."""
    from offline_eval.admin import models

    here = models.list_models()
    if as_json:
        output.print_json(json.dumps(here))
        return
    rows = [
        [row["name"], file_size(row["size"]), row["quantization"] or row["kind"], row["source"]]
        for row in here
    ]
    tables = [Table("On this machine", ["Name", ">Size", "Quantization", "Kept by"], rows)]
    if pullable := [list(row.values()) for row in models.pullable_models()]:
        title = "To fetch with `offline-eval models pull NAME`"
        tables.append(Table(title, ["Name", ">Download", "Note"], pullable))
    output.print_tables(tables)


def pull(
    names: Annotated[
        list[str],
        Argument(
            metavar="NAME...", help="A catalog name, or a Hub name: ORG/MODEL or ORG/MODEL:Q4_K_M."
        ),
    ],
    quant: Annotated[
        str | None, Option(metavar="TYPE", help="Q8_0, Q4_K_M, F16 ...", show_default="by model")
    ] = None,
    file: Annotated[
        str | None, Option(metavar="NAME", help="The GGUF file to take from the repository.")
    ] = None,
    projector: Annotated[
        bool, Option("--projector", help="Also fetch its projector, for audio.")
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Fetch models from the Hugging Face Hub. Uses the network."""
    from offline_eval.library import hub
    from offline_eval.library.pull import pull as pull_model

    if quiet:
        hub.hide_progress()
    for name in names:
        record = pull_model(name, quant, file, (lambda _: None) if quiet else output.say, projector)
        if not quiet:
            output.say(f"{record.name} is ready (licence: {record.licence or 'not stated'}).")


def remove(names: Annotated[list[str], Argument(metavar="NAME...", help="Models' names.")]) -> None:
    """Delete models that were pulled. Other tools' files are never touched."""
    from offline_eval.admin.models import remove_models

    for name, size in remove_models(names).items():
        output.say(f"Removed {name}, which took {file_size(size)}.")


def quantize(
    model: Annotated[str, Argument(help="A model's name, or an F16 or BF16 GGUF file.")],
    quantization: Annotated[str, Argument(metavar="TYPE", help="Q8_0, Q4_K_M, F16 ...")],
) -> None:
    """Make another quantization of a model, from its full weights."""
    from offline_eval.library.quantize import quantize as quantize_model

    output.say(f"{quantize_model(model, quantization).name} is ready.")


def verify(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME...]", help="Models' names.", show_default="all")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check the models' files against their recorded hashes."""
    from offline_eval.library.find import find_any, installed
    from offline_eval.library.verify import verify as verify_model

    models = map(find_any, names) if names else installed()
    checked = list(map(verify_model, models))
    if as_json:
        output.print_json(json.dumps(checked))
    else:
        sound = {True: "all hashes match", False: "whole, but no hash is on record"}
        rows = [[row["name"], row["fault"] or sound[row["hashed"]]] for row in checked]
        output.print_tables([Table("Models' files", ["Name", "Finding"], rows)])
    if failed := [row["name"] for row in checked if row["fault"]]:
        raise RunError(f"These models fail the check: {', '.join(failed)}.")
