"""Prompt texts with {placeholders}. What is filled in is never read as a template again."""

import functools
import re
from collections.abc import Collection
from importlib import resources

from offline_eval.errors import InputError

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
# Also catches {{name}}, { name } and {name!r}, which would otherwise reach the model unfilled.
_LOOKS_LIKE_ONE = re.compile(r"\{\{ *[\w-]+ *\}\}|\{ *[\w.-]*(?:![rsa])? *\}")


@functools.cache
def built_in(file_name: str) -> str:
    prompts = resources.files("offline_eval.prompts")
    return prompts.joinpath(file_name).read_text("utf-8").strip()


def placeholders(template: str) -> set[str]:
    return set(_PLACEHOLDER.findall(template))


def check_placeholders(template: str, allowed: Collection[str], origin: str) -> None:
    for match in _LOOKS_LIKE_ONE.finditer(template):
        if match[0] != "{}" and match[0][1:-1] not in allowed:
            line = template.count("\n", 0, match.start()) + 1
            known = ", ".join(f"{{{name}}}" for name in allowed)
            raise InputError(f"{origin}, line {line}: unknown placeholder {match[0]}. Use {known}.")


def fill(template: str, **values: str) -> str:
    return _PLACEHOLDER.sub(lambda match: values[match[1]], template)
