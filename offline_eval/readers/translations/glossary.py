"""Read a glossary: a table of source terms and their translations."""

import re
from collections import defaultdict

from offline_eval.readers.columns import Columns, label_of
from offline_eval.readers.in_memory import Table, as_table
from offline_eval.readers.tables import read_table
from offline_eval.readers.text import ReadContext
from offline_eval.values.dataset import LanguagePair


def read_glossary(
    given: Table | None, languages: LanguagePair | None, context: ReadContext
) -> dict[str, list[str]] | None:
    """A term in several rows has several allowed translations. A column may bear its language."""
    if given is None:
        return None
    source, target = (
        (
            [label_of(each) for each in (side.name, side.tag, side.tag.partition("-")[0])]
            for side in languages
        )
        if languages
        else ([], [])
    )
    columns = Columns(
        {
            "source": ("term", "source_term", "src", *source),
            "target": ("translation", "target_term", "tgt", *target),
        }
    )
    terms: dict[str, list[str]] = defaultdict(list)
    for row in read_table(as_table(given, "glossary"), columns, context):
        # As in "Datei / Dokument", or "Rechnung (f.)".
        alternatives = re.split(r" / |[,;|] ?", re.sub(r" ?\([^()]*\)", "", row.needed("target")))
        terms[row.needed("source")] += [each.strip() for each in alternatives if each.strip()] or [
            row.needed("target")
        ]
    return dict(terms)
