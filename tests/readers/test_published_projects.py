"""Other projects' files, against readers that are not ours."""

import json
import re

import polib
import pytest
from lxml import etree
from moz.l10n.model import Entry, SelectMessage
from moz.l10n.resource import parse_resource

from offline_eval.readers.localization.files import context_for, read_document
from offline_eval.readers.localization.units import encoded_like
from offline_eval.readers.text import ReadContext


def leaves(value):
    """A key that starts with @ is a comment."""
    if isinstance(value, dict):
        return sum(leaves(inner) for key, inner in value.items() if not key.startswith("@"))
    return sum(map(leaves, value)) if isinstance(value, list) else isinstance(value, str)


def their_count(path):
    if path.suffix == ".po":
        return sum(len(e.msgstr_plural) or 1 for e in polib.pofile(str(path)) if not e.obsolete)
    if path.suffix == ".xlf":
        return len(
            etree.parse(path).xpath("//*[local-name()='trans-unit' or local-name()='segment']")
        )
    if path.suffix in (".json", ".arb"):
        return leaves(json.loads(path.read_bytes()))
    if path.suffix == ".strings":
        text = path.read_bytes().decode(json.detect_encoding(path.read_bytes()))
        return len(set(re.findall(r'(?m)^"(.*?)" = "', text)))
    entries = [e for s in parse_resource(str(path)).sections for e in s.entries]
    values = {e.id: e.value for e in entries if isinstance(e, Entry)}.values()
    return sum(len(each.variants) if isinstance(each, SelectMessage) else 1 for each in values)


@pytest.mark.parametrize("suffix", ["po", "xlf", "json", "arb", "xml", "properties", "strings"])
def test_every_unit_is_read_and_an_unchanged_file_is_written_as_it_was(shared_data, suffix):
    paths = sorted((shared_data / "localized").glob(f"*/**/*.{suffix}"))
    assert paths
    for path in paths:
        document = read_document(path, None, ReadContext())
        assert len(document.units) == their_count(path), path
        if document.annotate:
            written = encoded_like(path, document.annotate({}), context_for(path, ReadContext()))
            assert written == path.read_bytes(), path
