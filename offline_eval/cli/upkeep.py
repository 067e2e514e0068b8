"""`doctor` and `cache`."""

import json
from typing import Annotated

from typer import Exit, Option

from offline_eval.cli import output
from offline_eval.cli.parameters import Json
from offline_eval.render.layout import Table
from offline_eval.text.words import file_size


def doctor(
    model: Annotated[
        str | None,
        Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="A model to try on each method.",
            show_default="the smallest",
        ),
    ] = None,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="With -m, show a prompt as the model gets it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check this machine and this install, and name the fix for each problem."""
    from offline_eval.admin.doctor import examine

    checks = examine(model, verbose)
    if as_json:
        output.print_json(json.dumps([each._asdict() for each in checks]))
    else:
        prompts = [each.found for each in checks if each.check == "Prompt"]
        checks = [each for each in checks if each.check != "Prompt"]
        rows = [[each.check, _state(each.problem, each.fix), each.found] for each in checks]
        fixes = [f"{each.check}: {each.fix}" for each in checks if each.fix]
        output.print_tables([Table("This machine", ["Check", "State", "Found"], rows, fixes)])
        for prompt in prompts:
            output.print_text(f"\nA prompt, as the model gets it:\n{prompt}")
    if any(each.problem for each in checks):
        raise Exit(1)


def _state(is_problem: bool, fix: str | None) -> str:
    if is_problem:
        return "PROBLEM"
    return "advice" if fix else "ok"


def cache_info(as_json: Json = False) -> None:
    """Say what is stored on this machine, and where."""
    from offline_eval.admin.cache import stored_here
    from offline_eval.storage import home

    stored = stored_here()
    if as_json:
        output.print_json(json.dumps(stored))
        return
    rows = [
        [
            row["path"].removeprefix(str(home()))[1:],
            file_size(row["size"]),
            row["holds"],
            "can quote it" if row["can_hold_text"] else "none",
        ]
        for row in stored
    ]
    headings = ["Name", ">Size", "Holds", "Your text"] if rows else []
    note = "Nothing else is stored, but for the files that you name with -o."
    output.print_tables(
        [Table(f"In {home()}" if rows else f"In {home()}: nothing", headings, rows, [note])]
    )


def cache_clear() -> None:
    """Remove all cached replies and judge checks. Models, and the record of written files, stay."""
    from offline_eval.admin.cache import clear_cache

    output.say(f"Cleared. Replies removed: {clear_cache():,}.")
