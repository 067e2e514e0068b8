import pytest

import offline_eval
from benchmarks.lint import measure, references
from tests.conftest import ROOT

SAMPLES = ROOT / "tests/data/localization"
FILES = "{n, plural, one {# file} other {# files}}"


def checks(source, translation, **options):
    return [item["check"] for item in offline_eval.lint([source], [translation], **options).items]


def test_every_fault_of_gamma_and_none_of_alpha():
    found = offline_eval.lint(data=SAMPLES / "wide.xlsx").items
    assert {item["system"] for item in found} == {"gamma"}
    assert [(item["segment"], item["check"]) for item in found] == [
        *((1, "tag"), (1, "placeholder"), (2, "number"), (2, "placeholder"), (4, "untranslated")),
        *((5, "placeholder"), (5, "untranslated"), (6, "number")),
    ]


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("It is 1,234.50 now", "Es sind 1.234,50"),
        ("It is 1,234.5 now", "C'est 1\u202f234,5"),
        ("Page 25", "صفحة ٢٥"),
        ("Rs 100,000", "1,00,000 रुपये"),
        ("1.2 million people", "120万人"),
        ("At 3:00 pm on 12/25/2026", "Um 15 Uhr am 25.12.2026"),
        ("Wait 2 days", "Warte zwei Tage"),
        ("%s has %d", "%2$d hat %1$s"),
        ("A 100% sure thing", "Zu 100 % sicher"),
        (FILES, "{n, plural, one {# plik} few {# pliki} many {# plików} other {# pliku}}"),
        ('<a href="x" title="Home">Go</a>', '<a href="x" title="Start">Los</a>'),
        ("If a < b and c > d", "Wenn a < b und c > d"),
        ("Read The New York Times", "Lies The New York Times"),
        ("PDF", "PDF"),
    ],
)
def test_right_translations_pass(source, translation):
    assert checks(source, translation) == []


@pytest.mark.parametrize(
    ("source", "translation", "check"),
    [
        ("Take 0.5 mg", "Nimm 5 mg", "number"),
        ("Take 0.68 mg", "Nimm 1,68 mg", "number"),
        ("For 3 years", "Für 0 Jahre", "number"),
        ("Call 4711", "Ruf an", "number"),
        ("<b>Go</b>", "</b>Los<b>", "tag"),
        ('<a href="x">Go</a>', '<a href="y">Los</a>', "tag"),
        ("%s has %d", "%d hat %s", "placeholder"),
        ("Hi {{user}}", "Hallo {user}", "placeholder"),
        (FILES, "{n, plural, eins {# Datei} andere {# Dateien}}", "placeholder"),
        ("请关闭所有窗口", "Please close 所有窗口 right now", "untranslated"),
        ("Thank you", "Danke " * 9, "repetition"),
    ],
)
def test_faults_are_found(source, translation, check):
    assert checks(source, translation) == [check]


def test_an_empty_translation_is_one_finding():
    found = offline_eval.lint(["Pay %s <b>30</b>", "Yes"], ["", "Ja"]).items
    assert [item["check"] for item in found] == ["empty"]


def test_a_plural_form_for_one_number_may_spell_it(write):
    entry = 'msgid "%d hour"\nmsgid_plural "%d hours"\nmsgstr[0] "Eine Stunde"\nmsgstr[1] "Stunden"'
    header = 'msgid ""\nmsgstr "Language: de\\nPlural-Forms: nplurals=2; plural=(n != 1);\\n"\n\n'
    found = offline_eval.lint(data=write("a.po", header + entry)).items
    assert [item["id"] for item in found] == ["%d hour[1]"]


@pytest.mark.parametrize(
    ("source", "translation", "found"),
    [
        ("Two Contracts", "Zwei Verträge", []),
        ("A contract", "Ein Mietvertrag", []),
        ("A contract", "Eine Abmachung", ["glossary"]),
        ("A contraction", "Eine Wehe", []),
        ("A contract manager", "Eine Fachkraft", []),
    ],
)
def test_glossary(source, translation, found):
    terms = {"source": ["contract", "contract manager"], "target": ["Vertrag", "Fachkraft"]}
    assert checks(source, translation, glossary=terms) == found


def test_few_false_alarms_and_most_damage_found(shared_data):
    flagged, found = measure(references(shared_data)[1::2])
    assert max(flagged.values()) < 0.02
    assert (len(found), min(found.values()) > 0.95) == (3, True)
