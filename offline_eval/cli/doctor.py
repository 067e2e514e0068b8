import json
from typing import Annotated

from typer import Exit, Option

from offline_eval.cli import options, output


def doctor(
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="To test.", show_default="the smallest"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check this machine and this install, and name the fix for each problem."""
    from offline_eval.admin.doctor import examine
    from offline_eval.render.sheet import Sheet

    checks = examine(model)
    if as_json:
        output.print_json(json.dumps([each._asdict() for each in checks]))
    else:
        states = ["PROBLEM" if c.problem else "advice" if c.fix else "ok" for c in checks]
        rows = [[each.check, state, each.found] for each, state in zip(checks, states, strict=True)]
        fixes = [f"{each.check}: {each.fix}" for each in checks if each.fix]
        output.print_sheets([Sheet("This machine", ["Check", "State", "Found"], rows, fixes)])
    if any(each.problem for each in checks):
        raise Exit(1)
