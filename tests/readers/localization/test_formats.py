"""Files as projects and their tools really write them."""

import pytest

import offline_eval
from offline_eval import InputError
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.test_set import TranslationFiles, read_test_set
from tests.conftest import FAULTS

FORMATS = FAULTS / "formats"


def read(name, languages=None):
    return read_test_set(TranslationFiles(data=FORMATS / name), languages, ReadContext())


def findings(*arguments, **options):
    return [
        (item["id"], item["check"], item["detail"])
        for item in offline_eval.lint(*arguments, **options).items
    ]


@pytest.mark.parametrize(
    ("name", "source", "translation"),
    [
        ("po-previous.po", "Water the ferns", "Farne gießen"),
        ("po-header.po", "Feed the goats", "Ziegen füttern"),
        ("two-strings.po", "Open the door", "Mach die Tür auf"),
        ("long-header.po", "Open the door", "Mach die Tür auf"),
        ("long-header-utf8.po", "Open the door", "Mach die Tür auf"),
        ("po-escape.po", "The café is open", "Das Café ist offen"),
    ],
)
def test_po_that_msgfmt_takes(name, source, translation):
    (only,), pair = read(name)
    assert (only.source, only.translation, pair.tag) == (source, translation, "en-de")


@pytest.mark.parametrize(
    ("name", "languages", "target"),
    [
        ("sr-latin.po", None, "Serbian (Latin)"),
        ("variant.xlf", None, "Catalan (Spain)"),
        ("language-case.xlf", None, "German (Germany)"),
        ("one-file-without-target-language.xlf", "en-de", "German"),
    ],
)
def test_languages(name, languages, target):
    assert read(name, languages).languages.target.name == target


def test_traditional_chinese_does_not_pass_for_simplified():
    with pytest.raises(InputError, match="holds en and zh-tw"):
        read("traditional.tmx", "en:zh-Hans")


def test_xliff_with_keys_takes_its_source():
    keyed = FORMATS / "keyed.de.xlf"
    assert findings(FORMATS / "keyed.en.xlf", keyed) == [("cart.limit", "number", "12 became 21")]
    assert "the sources look like keys" in offline_eval.lint(data=keyed).warnings[0]
    with pytest.raises(InputError, match="does not exist"):
        findings(FORMATS / "absent.xlf", keyed)


def test_apple_strings_are_read_by_key():
    files = TranslationFiles(FORMATS / "lines.en.strings", [FORMATS / "lines.de.strings"])
    (ready, _), pair = read_test_set(files, None, ReadContext())
    assert (ready.identifier, ready.translation, pair.tag) == ("kettle.ready", "Fertig", "en-de")
    assert ready.note == "Shown when the kettle is ready"


@pytest.mark.parametrize(
    ("name", "content", "called"),
    [
        ("de.ts", (FORMATS / "format-hint.ts").read_bytes(), "a Qt Linguist file"),
        ("a.resx", "<root/>", ".NET resources"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHi", "subtitles"),
        ("a.xml", "<map><entry/></map>", "XML of another kind"),
    ],
)
def test_other_formats_are_refused_by_name(write, name, content, called):
    path = write(name, content)
    for arguments in ({"data": path}, {"source": path, "translations": path}):
        with pytest.raises(InputError, match=f"is {called}, which is not read"):
            offline_eval.lint(**arguments)


@pytest.mark.parametrize(
    ("name", "segments"),
    [
        ("inline-lost.xlf", [1, 2]),
        ("swapped-pair.xlf", [1]),
        ("memoq.mqxliff", [2, 3]),
        ("codes.tmx", [2]),
        ("x20-codes.xlf", []),
        ("x12-misc.sdlxliff", []),
    ],
)
def test_inline_codes(name, segments):
    items = offline_eval.lint(data=FORMATS / name).items
    assert [(item["segment"], item["check"]) for item in items] == [(n, "tag") for n in segments]


def test_original_data_and_tracked_changes():
    assert findings(data=FORMATS / "x20-data.xlf") == [
        ("u", "tag", "%s is lost; <b> is lost; </b> is lost")
    ]
    assert "Behalte den Schlüssel." in [each.translation for each in read("x12-misc.sdlxliff")[0]]


def test_a_length_limit_is_read():
    assert ("btn.upgrade", "length", "32 characters, over the limit of 18") in findings(
        data=FAULTS / "project/A/nimbus.de.xlf"
    )


def test_ids_that_look_like_comments():
    assert len(read("hash-ids-40.csv").hypotheses) == 39


def test_spreadsheet_formats():
    shown = [each.translation for each in read("formats.xlsx").hypotheses]
    assert shown == [*["1969-07-20"] * 2, *["1,234,568"] * 2, "5.00E-01", "size_x1920_y"]


ANDROID = """<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <string name="app" translatable="false">Kettle</string>
    <!-- A greeting -->
    <string name="hello">{}</string>
    <plurals name="cups">{}</plurals>{}
</resources>"""


def test_android_keys_plurals_and_escapes(write):
    cups = '<item quantity="one">One cup</item><item quantity="other">%d cups</item>'
    hello = 'It\\\'s <b>you</b>, <xliff:g id="n">%1$s</xliff:g>'
    source = write(
        "res/values/strings.xml", ANDROID.format(hello, cups, '<string name="a">Tea</string>')
    )
    cups = '<item quantity="one">Одна чашка</item><item quantity="many">%d чашек</item>'
    russian = write(
        "res/values-ru/strings.xml",
        ANDROID.format("<b>Вы</b>, %1$s", cups, '<string name="b">Чай</string>'),
    )
    assert [each[:2] for each in findings(source, russian)] == [
        *(("cups[one]", "placeholder"), ("cups[few]", "missing"), ("cups[other]", "missing")),
        *(("a", "missing"), ("b", "extra")),
    ]
    (first, *_), pair = read_test_set(TranslationFiles(source, [russian]), None, ReadContext())
    assert (first.source, first.note, pair.tag) == ("It's <b>you</b>, %1$s", "A greeting", "en-ru")


@pytest.mark.parametrize(
    ("names", "source", "wrong", "right"),
    [
        (
            ("en.json", "fr.json"),
            '{"a": {"b": "Of {{x}}"}}',
            '{"a": {"b": "De {{y}}"}}',
            '{"a": {"b": "D\'{{ x }}"}}',
        ),
        (("app_en.arb", "app_fr.arb"), '{"a": "Of {x}"}', '{"a": "De x"}', '{"a": "D\'{x}"}'),
        (
            ("m.properties", "m_fr.properties"),
            "a = Of {0}",
            "a = D'{0}",
            "a = D''\\\n  \\u00e9 {0}",
        ),
        (
            ("Base.lproj/L.strings", "fr.lproj/L.strings"),
            '"a" = "Of %@";',
            '"a" = "De";',
            '// x\na = "De %1$@";',
        ),
        (
            ("en-US/a.ftl", "fr/a.ftl"),
            "a = Of { $x }",
            "a = De { $y }",
            "a =\n { $x ->\n  [1] Un\n *[other] De { $x }\n }",
        ),
    ],
)
def test_files_of_one_language(write, tmp_path, names, source, wrong, right):
    original = write(names[0], source)
    assert [each[1] for each in findings(original, write(names[1], wrong))] == ["placeholder"]
    result = offline_eval.lint(data=write(names[1], right).parents[names[1].count("/")])
    assert (result.items, result.settings["segments"]) == ([], 1)
    assert result.settings["pair"] in ("en-fr", "en-US:fr")


def test_plural_keys_of_json_are_neither_missing_nor_extra(write):
    source = write("en.json", '{"cup_one": "{{count}} cup", "cup_other": "{{count}} cups"}')
    assert findings(source, write("ja.json", '{"cup_other": "{{count}}杯"}')) == []


def test_files_of_two_parts_of_a_project_lack_nothing():
    assert "missing" not in [
        each[1] for each in findings(data=sorted((FAULTS / "project/split").iterdir()))
    ]
