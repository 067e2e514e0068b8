"""Flags: how a parameter that a message names in backticks is spelled, and those given twice."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from offline_eval.errors import InputError

_PARAMETER = re.compile(r"`(\w+)(?:='?([^`]*?)'?)?`")
# Those whose flag is not their own name.
_FLAGS = {
    "choices": "--options",
    "embeddings": "--embedding",
    "examples": "--example",
    "models": "--model",
    "n": "-n",
    "systems": "--system",
    "topics": "--topic",
}
# A second one of these is meant to be used too, and not to override the first.
_INPUTS = ("FILE", "TABLE", "MODEL", "PAIR")


def with_flags(text: str, known: set[str]) -> str:
    """`known` holds all flags, so that other words in backticks stay as they are."""

    def spelled(match: re.Match[str]) -> str:
        name, value = match.groups()
        flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
        if value == "False":
            flag = f"--no-{flag[2:]}"
        if flag not in known:
            return match[0]
        return flag if value in (None, "True", "False") else f"{flag} {value}"

    return _PARAMETER.sub(spelled, text)


def can_follow(advice: str, known: set[str]) -> bool:
    """A command such as `pick` runs methods whose options it does not have."""
    return bool(advice) and not _PARAMETER.search(with_flags(advice, known))


def repeated_options(parameters: Sequence[Any], arguments: Sequence[str]) -> Iterator[str]:
    """Raises for an input that would be dropped, and yields a warning for a setting."""
    valued = [p for p in parameters if p.param_type_name == "option" and not p.is_flag]
    options = {flag: option for option in valued for flag in option.opts}
    given = defaultdict(list)
    rest = iter(arguments)
    for argument in rest:
        flag, joined, value = argument.partition("=")
        if flag not in options and argument[:2] in options:  # as in -rref.txt
            flag = argument[:2]
            joined = "="
            value = argument[2:]
        if flag in options:
            value = value if joined else next(rest, "")
            given[options[flag]].append(
                " ".join([value, *(next(rest, "") for _ in range(options[flag].nargs - 1))])
            )
    for option, values in given.items():
        if len(set(values)) > 1 and not option.multiple:
            text = f"{'/'.join(option.opts)} takes one value, and got {' and '.join(values)}."
            if option.metavar in _INPUTS:
                raise InputError(f"{text} Run the command once for each.")
            yield f"{text} The last counts."
