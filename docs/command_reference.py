"""Print docs/commands.md from the commands' help. `make docs` saves it, and `make lint` checks."""

import inspect
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import typer

import offline_eval
from offline_eval.cli.main import app

INTRODUCTION = """# Command reference

Generated from `--help` by `make docs`. `-h` works on every command, and `--version` alone."""


def commands(command: Any, words: str) -> Iterator[tuple[str, Any]]:
    for name, inner in getattr(command, "commands", {}).items():
        own = f"{words} {name}".strip()
        yield from commands(inner, own) if hasattr(inner, "commands") else [(own, inner)]


def row(parameter: Any, keywords: Collection[str] = ()) -> str:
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
    keyword = f"`{parameter.name}`" if parameter.name in keywords else ""
    if keyword and flags and flags[0].startswith("--no-"):
        keyword = f"`{parameter.name}=False`"
    cells = f"`{name}`", keyword, parameter.help or "", shown
    return "| " + " | ".join(text.replace("|", r"\|") for text in cells) + " |"


def table(parameters: list[Any], keywords: Collection[str]) -> str:
    rows = (row(each, keywords) for each in parameters)
    return "\n".join(["| Option | In Python | Meaning | Default |", "|---|---|---|---|", *rows])


def function_of(words: str) -> Mapping[str, inspect.Parameter]:
    """The parameters of the command's function, if it has one."""
    name = words.replace("-", "_")
    return (
        inspect.signature(getattr(offline_eval, name)).parameters
        if name in offline_eval.__all__
        else {}
    )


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
        keywords = function_of(words)
        if positional := [p.name for p in keywords.values() if p.kind == p.POSITIONAL_OR_KEYWORD]:
            call = f"{words.replace('-', '_')}({', '.join(positional)})"
            blocks.append(f"In Python: `offline_eval.{call}`. All else goes by keyword.")
        if own:
            blocks.append(table(own, keywords))
    for name, own in panels.items():
        blocks += [f"## {name} options", table(own, function_of("gemba"))]
    print("\n\n".join(blocks))


if __name__ == "__main__":
    main()
