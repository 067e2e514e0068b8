"""ICU messages: their syntax, their arguments, and the branches of a plural or a select."""

import re
from collections.abc import Iterator
from typing import Any

from pyicumessageformat import Parser

from offline_eval.checks.tags import TAG, lost_and_added
from offline_eval.text.locales import CATEGORIES, needed_branches, serves_one_count
from offline_eval.values.translations import GAP

_BRANCHING = re.compile(r"\{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal)\s*+,")
_PARSER = Parser({"require_other": False})
# Flutter takes these for the categories.
_EXACT = {"=0": "zero", "=1": "one", "=2": "two"}
_TYPES = ("number", "date", "time", "plural", "select", "selectordinal")
# In FormatJS this starts a quote too, as in l'<b>album</b>.
_QUOTED_TAG = re.compile(r"(?<!')(?:'')*+'[<>]")
_TAG_START = re.compile(r"</?[A-Za-z]")

Message = list[Any]


def is_icu(text: str) -> bool:
    """Whether it branches, as no text of another syntax does."""
    return "{" in text and bool(_BRANCHING.search(text))


def is_valid_icu(text: str, quoting: bool) -> bool:
    return _parsed(text, quoting) is not None


def icu_faults(source: str, translation: str, language: str | None, quoting: bool) -> list[str]:
    original = _parsed(source, quoting)
    message = _parsed(translation, quoting)
    if original is None:
        return [] if message is None else ["the source is not valid ICU"]
    if message is None:
        return ["the message is not valid ICU"]
    faults = lost_and_added(sorted(_arguments(original)), sorted(_arguments(message)))
    faults += _type_faults(original, message)
    if quoting and _QUOTED_TAG.search(translation) and not _QUOTED_TAG.search(source):
        faults.append("an apostrophe turns the tag after it into text")
    if quoting and _has_broken_tag(translation) and not _has_broken_tag(source):
        faults.append("a tag is not closed with >")
    originals = {each["name"]: each for each in _branching(original)}
    for argument in _branching(message):
        model = originals.get(argument["name"])
        faults += _branch_faults(argument, model, language)
        faults += _lost_in_branches(argument, model, original, message, language)
    return list(dict.fromkeys(faults))


def icu_words(text: str) -> str:
    """The text of all branches."""
    return "".join(_words(_parsed(text, quoting=False) or []))


def _parsed(text: str, quoting: bool) -> Message | None:
    tokens: list[dict[str, str]] = []
    try:
        message = list(_PARSER.parse(text if quoting else text.replace("'", "''"), tokens))
    except (SyntaxError, RecursionError, IndexError):
        return None
    # Of two branches with one name the parser keeps the last, and ICU refuses them.
    written = sum(token["type"] == "selector" for token in tokens)
    return message if written == sum(len(each["options"]) for each in _branching(message)) else None


def _has_broken_tag(text: str) -> bool:
    return bool(_TAG_START.search(TAG.sub("", text)))


def _type_faults(original: Message, message: Message) -> Iterator[str]:
    """A number prints well enough with no type. A date does not."""
    known = {(part["name"], part.get("type")) for part in _parts(original)}
    dates = {name for name, kind in known if kind in ("date", "time")}
    for part in _parts(message):
        name, kind = part["name"], part.get("type")
        is_of_date = name in dates or kind in ("date", "time")
        if (name, kind) not in known and (is_of_date or kind not in (None, *_TYPES)):
            yield f"{{{name}}} has the wrong type: {kind or 'none'}"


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
    if is_select:
        yield from (
            f"the branch {key} is lost" for key in models if key not in (*branches, "other")
        )
    if argument["type"] == "plural" and len(models) > 1:
        present = {_EXACT.get(key, key) for key in branches}
        for key in needed_branches(language):
            if key not in present:
                yield f"the branch {key} is missing"


def _lost_in_branches(
    argument: dict[str, Any],
    model: dict[str, Any] | None,
    original: Message,
    message: Message,
    language: str | None,
) -> Iterator[str]:
    """A translation may move a value out of the branches, or into them."""
    models = model["options"] if model else {}
    around = _always_shown(original, but=model) if argument in message else set()
    shown_anyway = _always_shown(message, but=argument)
    is_ordinal = argument["type"] == "selectordinal"
    for key, branch in argument["options"].items():
        spells_out = key.startswith("=") or serves_one_count(key, language, is_ordinal)
        followed = models.get(key if spells_out or argument["type"] == "select" else "other")
        wanted = _arguments(followed or models.get("other", []), True) | around
        lost = wanted - _arguments(branch, True) - shown_anyway
        if spells_out:
            lost -= {f"{{{argument['name']}}}"} | _count_like(models)
        yield from (f"{name} is lost in the branch {key}" for name in sorted(lost))


def _always_shown(message: Message, but: dict[str, Any] | None) -> set[str]:
    shown: set[str] = set()
    for part in message:
        if isinstance(part, dict) and "options" not in part:
            shown.add(f"{{{part['name']}}}")
        elif isinstance(part, dict) and part is not but:
            shown |= _always_shown(part["options"].get("other", []), but)
    return shown


def _count_like(branches: dict[str, Message]) -> set[str]:
    """What some branch of the source does without."""
    shown = [_arguments(branch, True) for branch in branches.values()]
    return set.union(*shown) - set.intersection(*shown) if shown else set()
