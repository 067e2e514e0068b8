"""Each row of these files is right or wrong, as its file's name says."""

import csv

import pytest

import offline_eval
from offline_eval import InputError
from tests.conftest import FAULTS

CHECKS = FAULTS / "checks"


def found(name, languages="en-de", **options):
    languages = None if name.endswith((".po", ".xlf")) else languages
    return offline_eval.lint(data=CHECKS / name, languages=languages, **options).items


def checks(source, translation, languages="en-de"):
    return [
        item["check"]
        for item in offline_eval.lint([source], [translation], languages=languages).items
    ]


@pytest.mark.parametrize(
    ("name", "check", "count"),
    [
        ("numbers-missed.csv", "number", 8),
        ("placeholders-missed.csv", "placeholder", 11),
        ("printf-missed.po", "placeholder", 3),
        ("other-placeholders.po", "placeholder", 2),
        ("apostrophe.po", "placeholder", 1),
        ("icu-missed.csv", "placeholder", 1),
    ],
)
def test_each_wrong_row_has_a_finding(name, check, count):
    items = [item for item in found(name) if item["check"] == check]
    assert [item["segment"] for item in items] == list(range(1, count + 1))


@pytest.mark.parametrize(
    "name",
    [
        "placeholders-false.csv",
        "percent-false.po",
        "icu-false.csv",
        "angle-false.csv",
        "loop-false.xlf",
        "same-false.csv",
    ],
)
def test_right_rows_have_none(name):
    assert found(name) == []


def test_numbers_are_read_in_each_rows_language():
    languages = {"ja": "ja", "ko": "ko", "nl": "nl", "indian": "hi"}
    for row in csv.DictReader((CHECKS / "numbers-false.csv").read_text("utf-8").splitlines()):
        assert (
            checks(row["source"], row["translation"], f"en-{languages.get(row['id'], 'de')}") == []
        ), row
    assert found("lint-ja-numbers.tsv", "en-ja") == []


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("３年内培训万名教师", "Train 10000 teachers in three years"),
        (
            "12月，第十三届大会批准了千亿预算",
            "In December, the 13th congress passed a budget of 100 billion",
        ),
        ("全场8折", "20% off everything"),
    ],
)
def test_numbers_in_words_and_months_are_no_finding(source, translation):
    assert checks(source, translation, "zh-en") == []


def test_units_links_and_lost_numbers():
    assert [(item["id"], item["check"]) for item in found("lint-de-ui.tsv")] == [
        *(("unit", "unit"), ("email", "link"), ("url", "link")),
        *(("lost", "number"), ("brace", "placeholder")),
    ]
    assert checks("Up to 250 MB", "Jusqu'à 250 Mo", "en-fr") == []
    assert checks("Wait 30 days", "Подождите тридцать дней", "en-ru") == []


def test_a_form_may_drop_its_count_only_if_it_serves_one():
    assert [(i["id"], i["detail"]) for i in found("plural-lost.po")] == [
        ("One file[1]", "%d (value 1) is lost")
    ]
    assert [item["id"] for item in found("russian-21.po")] == ["One file[0]"]


def test_plural_forms_follow_the_target_language():
    source = "{n, plural, one {# file} other {# files}}"
    two_forms = "{n, plural, one {# plik} other {# plików}}"
    (item,) = offline_eval.lint([source], [two_forms], languages="en-pl").items
    assert item["detail"] == "the branch few is missing"


def test_terms():
    assert len(found("term-missed.csv", "th-en", glossary=CHECKS / "term-missed.terms.csv")) == 1
    assert found("term-false.csv", glossary=CHECKS / "term-false.terms.csv") == []
    glossary = CHECKS / "glossary-alternatives.csv"
    items = offline_eval.lint(
        data=FAULTS / "ratings/engines.xlsx", languages="en-de", glossary=glossary
    ).items
    assert [item for item in items if item["system"] == "aster"] == []
    assert (
        offline_eval.lint(
            ["&Open a file"], ["Do_kument öffnen"], languages="en-de", glossary=glossary
        ).items
        == []
    )


def test_a_copy_needs_a_reason_to_be_flagged():
    assert checks("Could not open the file", "Could not open the file") == ["untranslated"]
    assert checks("Delete account", "Delete account", "en-ru") == ["untranslated"]
    assert checks("Google Drive", "Google Drive", "en-ru") == []


def test_a_check_can_be_skipped():
    assert {item["check"] for item in found("lint-de-ui.tsv", skip=["link", "unit"])} == {
        "number",
        "placeholder",
    }
    with pytest.raises(InputError, match="Unknown `skip` links"):
        found("lint-de-ui.tsv", skip="links")


def test_an_accepted_finding_returns_when_its_text_changes(cli, write, tmp_path):
    table = write("t.csv", "source,translation\nPay 250,Zahle 25\nPay 350,Zahle 35\n")
    accepted = tmp_path / "known.accept"
    gate = ["lint", "--data", table, "-l", "en-de", "--fail-on-findings"]
    cli(*gate, "-o", accepted, code=3)
    assert "leaves out 2 accepted findings" in cli(*gate, "--accept", accepted).stdout
    write("t.csv", "source,translation\nPay 250,Zahle 25\nPay 350,Zahle 36\n")
    assert "350 became 36" in cli(*gate, "--accept", accepted, "-o", accepted, code=3).stdout
    assert len(accepted.read_text("utf-8").splitlines()) == 1 + 3


@pytest.mark.parametrize(
    ("translation", "found"),
    [
        ("Vælg én mulighed.|Vælg {{ n }} muligheder.", 0),
        ("Vælg mulighed.|Vælg {{ n }} muligheder.", 1),
        ("Vælg { n }} mulighed.|Vælg {{ n }} muligheder.", 1),
        ("Vælg {{ n }x} mulighed.|Vælg {{ n }} muligheder.", 1),
        ("Vælg {{ n }} mulighed.|Vælg flere muligheder.", 1),
    ],
)
def test_of_forms_between_bars_the_first_may_spell_its_count(translation, found):
    source = "Pick {{ n }} choice.|Pick {{ n }} choices."
    assert len(offline_eval.lint([source], [translation], languages="en-da").items) == found
