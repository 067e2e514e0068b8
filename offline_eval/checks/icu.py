"""ICU messages with plural or select: their syntax, their branches, and each branch's arguments."""

import re
from collections.abc import Iterator
from typing import Any

from pyicumessageformat import Parser

from offline_eval.checks.tags import lost_and_added
from offline_eval.text.locales import CATEGORIES, base_language, needed_categories, serves_one_count
from offline_eval.values.dataset import GAP

_BRANCHING = re.compile(r"\{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal)\s*+,")
_PARSER = Parser({"require_other": False})
# Flutter takes these for the categories.
_EXACT = {"=0": "zero", "=1": "one", "=2": "two"}
# Their nouns stay singular after any number, so "other" alone will do.
_ONE_FORM_AFTER_NUMBERS = ("az", "bn", "fa", "hi", "hu", "ka", "kk", "mn", "tr", "uz")

Message = list[Any]


def is_icu(text: str) -> bool:
    return "{" in text and bool(_BRANCHING.search(text))


def icu_faults(source: str, translation: str, language: str | None, quoting: bool) -> list[str]:
    original = _parsed(source, quoting)
    message = _parsed(translation, quoting)
    if original is None:  # nothing to hold it against
        return []
    if message is None:
        return ["the message is not valid ICU"]
    faults = lost_and_added(sorted(_arguments(original)), sorted(_arguments(message)))
    originals = {each["name"]: each for each in _branching(original)}
    for argument in _branching(message):
        faults += _branch_faults(argument, originals.get(argument["name"]), language)
    return list(dict.fromkeys(faults))


def icu_words(text: str) -> str:
    """The text of all branches."""
    return "".join(_words(_parsed(text, quoting=False) or []))


def _parsed(text: str, quoting: bool) -> Message | None:
    try:
        return list(_PARSER.parse(text if quoting else text.replace("'", "''")))
    except (SyntaxError, RecursionError, IndexError):
        return None


def _words(message: Message) -> Iterator[str]:
    for part in message:
        if isinstance(part, str):
            yield part
            continue
        yield GAP
        for branch in part.get("options", {}).values():
            yield from [*_words(branch), GAP]


def _parts(message: Message) -> Iterator[dict[str, Any]]:
    for part in message:
        if isinstance(part, dict):
            yield part
            for branch in part.get("options", {}).values():
                yield from _parts(branch)


def _branching(message: Message) -> list[dict[str, Any]]:
    return [part for part in _parts(message) if "options" in part]


def _arguments(message: Message, shown_only: bool = False) -> set[str]:
    """A # counts as the argument that it shows."""
    return {
        f"{{{part['name']}}}" for part in _parts(message) if not (shown_only and "options" in part)
    }


def _branch_faults(
    argument: dict[str, Any], original: dict[str, Any] | None, language: str | None
) -> Iterator[str]:
    branches = argument["options"]
    models = original["options"] if original else {}
    if "other" not in branches:
        yield "the branch other is missing"
    is_select = argument["type"] == "select"
    for key in branches:
        if is_select and models and key not in (*models, "other"):
            yield f"the branch {key} is added"
        if not is_select and key not in CATEGORIES and not re.fullmatch(r"=\d+", key):
            yield f"{key} is no plural form"
    inflects = base_language(language or "") not in _ONE_FORM_AFTER_NUMBERS
    if argument["type"] == "plural" and len(models) > 1 and inflects:
        present = {_EXACT.get(key, key) for key in branches}
        for key in needed_categories(language):
            if key not in present:
                yield f"the branch {key} is missing"
    for key, branch in branches.items():
        spells_out = key.startswith("=") or serves_one_count(key, language)
        model = models.get(key if spells_out or is_select else "other")
        lost = _arguments(model or models.get("other", []), True) - _arguments(branch, True)
        if spells_out:
            lost -= {f"{{{argument['name']}}}"} | _count_like(models)
        yield from (f"{name} is lost in the branch {key}" for name in sorted(lost))


def _count_like(branches: dict[str, Message]) -> set[str]:
    """What some branch of the source does without."""
    shown = [_arguments(branch, True) for branch in branches.values()]
    return set.union(*shown) - set.intersection(*shown) if shown else set()
