"""gettext's PO files, through Babel."""

import gettext
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from offline_eval.errors import InputError
from offline_eval.readers.localization.units import Bilingual, Unit
from offline_eval.readers.localization.xml import read_declared
from offline_eval.readers.text import File, ReadContext

_CHARSET = re.compile(rb"charset=([\w.-]+)")
# Babel fails on a header's odd dates, and these lines are not needed.
_DATES = re.compile(r'(?m)^"(PO-Revision|POT-Creation)-Date:.*\\n"$')
# Babel takes a line's last character for its closing quote, whatever it is.
_LINE = re.compile(r'(#.*)?|(msg\w+(\[\d+\])?\s*)?"[^"\\]*(\\.[^"\\]*)*"')


def read_po(path: File, context: ReadContext) -> Bilingual:
    from babel.messages import pofile

    text = _DATES.sub('""', read_declared(path, _CHARSET, context))
    for number, line in enumerate(text.split("\n"), 1):
        if not _LINE.fullmatch(line.strip()):
            raise _invalid(f"{path}, line {number}")
    try:
        catalog = pofile.read_po(io.StringIO(_with_all_forms(text)), abort_invalid=True)
        uses = Counter(map(gettext.c2py(catalog.plural_expr), range(200)))
    except pofile.PoFileError as error:
        raise _invalid(f"{path}, line {(error.lineno or 0) + 1}") from None
    except (ValueError, LookupError, ArithmeticError):
        raise _invalid(str(path)) from None
    source, target = (
        re.search(rf'["n]{name}: *([\w@-]+)', text[:4000])
        for name in ("X-Source-Language", "Language")
    )
    if len(catalog.obsolete):
        context.warnings.append(
            f"{path}: obsolete entries are left out: {len(catalog.obsolete):,}."
        )
    if (repeated := len(re.findall(r'(?m)^msgid +"', text)) - len(catalog) - 1) > 0:
        context.warnings.append(f"{path}: entries that repeat a msgid are left out: {repeated:,}.")
    units = [unit for message in catalog if message.id for unit in _forms(message, uses)]
    # gettext takes the source to be English.
    return Bilingual(units, source[1] if source else "en", target and target[1].partition("@")[0])


def _invalid(place: str) -> InputError:
    return InputError(f"{place}: not valid PO. Run msgfmt on it to see why.")


def _with_all_forms(text: str) -> str:
    """Babel refuses more plural forms than the header counts, where gettext reads them."""
    forms = max((int(index) + 1 for index in re.findall(r"(?m)^msgstr\[(\d)\]", text)), default=0)
    return re.sub(r"nplurals=(\d+)", lambda n: f"nplurals={min(max(int(n[1]), forms), 10)}", text)


def _forms(message: Any, uses: Counter[int]) -> Iterator[Unit]:
    """A segment for each plural form. `uses` says how many counts take that form."""
    extra = {"note": " ".join(message.auto_comments), "state": "fuzzy" if message.fuzzy else ""}
    kept = tuple((key, value) for key, value in extra.items() if value)
    prefix = f"{message.context}|" if message.context else ""
    if not message.pluralizable:
        yield Unit(prefix + message.id, message.id, message.string or "", kept)
        return
    singular, plural = message.id
    for index, text in enumerate(message.string):
        source, other = (
            (singular, plural) if index == 0 < len(message.string) - 1 else (plural, singular)
        )
        if text or uses[index]:
            yield Unit(f"{prefix}{singular}[{index}]", source, text, kept, other, uses[index] == 1)
