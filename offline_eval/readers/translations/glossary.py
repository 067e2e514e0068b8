"""Read a glossary: a table of source terms and their translations."""

import re
from collections import defaultdict

from offline_eval.readers.columns import Columns, label_of
from offline_eval.readers.in_memory import as_table
from offline_eval.readers.tables import read_table
from offline_eval.readers.text import ReadContext
from offline_eval.text.locales import base_language
from offline_eval.values.options import Rows
from offline_eval.values.translations import Language, LanguagePair


def read_glossary(
    given: Rows | None, languages: LanguagePair | None, context: ReadContext
) -> dict[str, list[str]] | None:
    """A term in several rows has several allowed translations. A column may bear its language."""
    if given is None:
        return None
    source = _headings(languages.source) if languages else []
    target = _headings(languages.target) if languages else []
    source += ["term", "source_term", "src"]
    target += ["translation", "target_term", "tgt"]
    columns = Columns({"source": source, "target": target})
    terms: dict[str, list[str]] = defaultdict(list)
    for row in read_table(as_table(given, "glossary"), columns, context):
        terms[row.needed("source")] += _alternatives(row.needed("target"))
    return dict(terms)


def _headings(language: Language) -> list[str]:
    return [label_of(each) for each in (language.name, language.tag, base_language(language.tag))]


def _alternatives(cell: str) -> list[str]:
    """As in "Datei / Dokument", or "Rechnung (f.)"."""
    parts = re.split(r" / |[,;|] ?", re.sub(r" ?\([^()]*\)", "", cell))
    return [each.strip() for each in parts if each.strip()] or [cell]
