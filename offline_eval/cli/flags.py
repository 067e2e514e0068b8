"""Flags: how a parameter that a message names in backticks is spelled, and those given twice."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from offline_eval.errors import InputError

_PARAMETER = re.compile(r"`(\w+)(?:='?([^`]*?)'?)?`")
# A second one of these is meant to be used too, and not to override the first.
_INPUTS = ("FILE", "TABLE", "MODEL", "PAIR")


def flags_of(parameters: Sequence[Any]) -> dict[str, str]:
    """Each option's flag, by its parameter's name and by its own."""
    flags = {}
    for each in parameters:
        if each.param_type_name == "option":
            flag = "-n" if "-n" in each.opts else each.opts[0]
            flags[flag.lstrip("-").replace("-", "_")] = flags[each.name] = flag
    return flags


def with_flags(text: str, known: Mapping[str, str]) -> str:
    """Other words in backticks stay as they are."""

    def spelled(match: re.Match[str]) -> str:
        name, value = match.groups()
        if name not in known:
            return match[0]
        return known[name] if value in (None, "True", "False") else f"{known[name]} {value}"

    return _PARAMETER.sub(spelled, text)


def can_follow(advice: str, known: Mapping[str, str]) -> bool:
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
