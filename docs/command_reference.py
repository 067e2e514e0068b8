"""Print docs/commands.md from the commands' help. `make docs` saves it, and `make lint` checks."""

from collections.abc import Iterator
from typing import Any

import typer

from offline_eval.cli.main import app

INTRODUCTION = """# Command reference

Generated from `--help` by `make docs`. `-h` works on every command, and `--version` alone."""


def commands(command: Any, words: str) -> Iterator[tuple[str, Any]]:
    for name, inner in getattr(command, "commands", {}).items():
        own = f"{words} {name}".strip()
        yield from commands(inner, own) if hasattr(inner, "commands") else [(own, inner)]


def row(parameter: Any) -> str:
    flags = [flag for flag in parameter.opts if flag.startswith("-")]
    value = parameter.metavar or ("" if flags else parameter.name.upper())
    name = " ".join(filter(None, [", ".join(flags), value]))
    default = (
        parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    )
    shown = (
        "required"
        if parameter.required
        else ""
        if default is None or default is False
        else str(default)
    )
    return (
        "| "
        + " | ".join(
            text.replace("|", r"\|") for text in (f"`{name}`", parameter.help or "", shown)
        )
        + " |"
    )


def table(parameters: list[Any]) -> str:
    return "\n".join(["| Option | Meaning | Default |", "|---|---|---|", *map(row, parameters)])


def main() -> None:
    found = dict(commands(typer.main.get_command(app), ""))
    panels: dict[str, list[Any]] = {"Output": [], "Engine": []}
    for each in found["gemba"].params:
        panels.get(each.rich_help_panel, []).append(each)
    blocks = [INTRODUCTION]
    for words, command in found.items():
        rows = set(map(row, command.params))
        shared = [name for name, own in panels.items() if rows >= set(map(row, own))]
        elsewhere = {row(each) for name in shared for each in panels[name]}
        own = [each for each in command.params if row(each) not in elsewhere]
        links = " and ".join(f"[{name.lower()}](#{name.lower()}-options)" for name in shared)
        blocks += [f"## {words}", command.help + f" It takes the {links} options." * bool(shared)]
        blocks.append(f"```\n{command.epilog.removeprefix('Example: ')}\n```")
        if own:
            blocks.append(table(own))
    for name, own in panels.items():
        blocks += [f"## {name} options", table(own)]
    print("\n\n".join(blocks))


if __name__ == "__main__":
    main()
