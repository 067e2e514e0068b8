"""Messages in flat or nested JSON, and in Flutter's ARB."""

import json
import re
from collections.abc import Iterator
from typing import Any

from offline_eval.errors import InputError
from offline_eval.readers.localization.units import Document, Unit, notes_of
from offline_eval.readers.text import ReadContext, read_text
from offline_eval.text.locales import CATEGORIES
from offline_eval.values.dataset import UnitFacts
from offline_eval.values.options import File

# i18next writes files_one, and others nest the forms.
_FORM = re.compile(rf"(.+)[._]({'|'.join(CATEGORIES)})")
_FACTS = UnitFacts(syntax="unquoted")


def read_json_messages(path: File, context: ReadContext) -> Document:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if repeated := len(pairs) - len(dict(pairs)):
            context.note(
                path,
                f"{path}: keys that come again replace the earlier: {repeated}.",
            )
        return dict(pairs)

    try:
        content = json.loads(read_text(path, context), object_pairs_hook=unique, strict=False)
        units = list(_units(content, "", None))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise InputError(f"{path}, line {line}: not valid JSON. Export the file again.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} is no JSON object of keys and texts. Give a table as `data`.")
    keys = {unit.identifier for unit in units}
    for index, unit in enumerate(units):
        form = _FORM.fullmatch(unit.identifier or "")
        if form and f"{form[0].removesuffix(form[2])}other" in keys:
            units[index] = unit._replace(form=(form[1], form[2]))
    locale = content.get("@@locale")
    return Document(units, None, locale if isinstance(locale, str) else None)


def _units(value: Any, key: str, about: Any) -> Iterator[Unit]:
    if isinstance(value, dict) and isinstance(value.get("message"), str) and "description" in value:
        yield from _units(value["message"], key, value)  # as a browser extension has it
    elif isinstance(value, str):
        note = about.get("description") if isinstance(about, dict) else None
        yield Unit(key, "", value, _FACTS, notes_of([str(note or "")]))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _units(item, f"{key}[{index}]", None)
    elif isinstance(value, dict):
        for name, inner in value.items():
            if not name.startswith("@"):
                yield from _units(inner, f"{key}.{name}" if key else name, value.get(f"@{name}"))
