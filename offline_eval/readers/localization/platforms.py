"""The rules that a platform sets: its message syntax, its fallback and its plural forms."""

import re
from collections.abc import Callable, Container, Iterable
from typing import Literal, NamedTuple

from offline_eval.checks.syntax.icu import is_icu
from offline_eval.readers.localization import android, fluent, json_messages
from offline_eval.readers.localization.units import Document, Unit
from offline_eval.values.translations import Syntax

# From the source's unit, its translation, that one's language, and the keys that the language has.
Faults = Callable[[Unit, Unit, str | None, Container[str]], Iterable[str]]


class Platform(NamedTuple):
    syntax: Syntax | None = None
    # Whether de-AT takes from de what it lacks.
    falls_back: bool = False
    # What a plural needs: "other" whatever the language, each form of the language, or enough.
    plurals: Literal["other", "each", "enough"] = "enough"
    # Whether it shows the key where the source has no text.
    shows_keys: bool = False
    faults: Faults = lambda *_: ()


_BY_KIND = {
    "android": Platform("java-printf", True, "other", faults=android.lost_protected),
    "strings": Platform("apple", plurals="other", shows_keys=True),
    "po": Platform(falls_back=True),
    "xml": Platform(),
    "properties": Platform("unquoted", True),
    "fluent": Platform("fluent", True, faults=fluent.faults),
    "flutter": Platform("flutter", True),
    "webextension": Platform("unquoted", True, faults=json_messages.lost_substitutions),
    "i18next": Platform("i18next", True, "each", True, json_messages.nesting_faults),
    "icu": Platform("icu"),
    "json": Platform("unquoted", shows_keys=True),
}
_I18NEXT = re.compile(r"\{\{[-\s]*\w|\$t\(")


def platform_of(format: str, sources: Iterable[Document]) -> Platform:
    """JSON serves several platforms. All of a family's source tells which."""
    if format != "json":
        return _BY_KIND[format]
    documents = list(sources)
    if stated := next(filter(None, (document.kind for document in documents)), None):
        return _BY_KIND[stated]
    texts = [unit.target for document in documents for unit in document.units]
    branching = sum(map(is_icu, texts))
    doubled = sum(bool(_I18NEXT.search(text)) and not is_icu(text) for text in texts)
    if doubled and doubled >= branching:
        return _BY_KIND["i18next"]
    return _BY_KIND["icu" if branching else "json"]
