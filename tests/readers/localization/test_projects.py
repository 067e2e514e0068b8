"""Small projects that were once misread. `lint` and `triage` must agree on each."""

import json
import plistlib
import shutil

import pytest

import offline_eval
from offline_eval import InputError
from tests.conftest import FAULTS

PROJECTS = FAULTS / "projects"
LOST = "placeholder"
FINDINGS = {
    "projects/variants": [("pt-BR.json", "hi", LOST)],
    "projects/rare-codes": [(f"{c}/app.ftl", "hello", LOST) for c in ("es-mx", "hsb", "zh-hans")],
    "projects/android-folders": [
        (f"values-{name}/strings.xml", "a", LOST)
        for name in ("b+gsw", "ceb", "de-land", "de-v21", "hsb")
    ],
    "projects/subfolder": [
        ("de/pages/home.json", "bake", "number"),
        ("de/pages/home.json", "save", LOST),
    ],
    "projects/file-missing": [("de/billing.json", "pay", "missing")],
    "projects/pot-ahead": [
        ("de.po", "Delete the account", "missing"),
        ("de.po", "Stop the timer now", "missing"),
    ],
    "projects/two-englishes": [],
    "projects/po-keys": [("de/messages.po", "xYwPqa", LOST)],
    "projects/webextension": [("de/messages.json", "limit", "number")],
    "projects/plural-without-other": [],
    "projects/android-split": [("values-de/settings.xml", "c", "missing")],
    "projects/android-overlay": [],
    "projects/android-dimens": [],
    "projects/empty-file": [("fi.lproj/Main.strings", "quit", "missing")],
    "projects/all-fuzzy": [
        ("de.po", "Delete the account", "unfinished"),
        ("de.po", "Stop the timer", "unfinished"),
    ],
    "projects/xliff12-states": [("app.de.xlf", key, "unfinished") for key in "ab"],
    "projects/note-in-text": [],
    "projects/which-language": [(f"{code}/common.json", "hi", LOST) for code in ("fr", "it")],
    "messages/android-apostrophe": [("values-fr/strings.xml", "a", LOST)],
    "messages/android-no-other": [("values-fr/strings.xml", "p[other]", "missing")],
    "messages/android-misc": [("values-de/strings.xml", key, LOST) for key in "cd"],
    "messages/android-xliff-g": [("values-de/strings.xml", "a", LOST)],
    "messages/po-newline": [("de.po", "Upload finished\n", LOST)],
    "messages/po-flags": [("de.po", "{shop} gives 5% discount", LOST)],
    "messages/po-python": [("de.po", key, LOST) for key in ("%s invited %s", "Welcome, %(guest)s")],
    "messages/icu-apostrophe": [("fr.json", key, LOST) for key in "ab"],
    "messages/i18next-nesting": [("de.json", "go", LOST)],
    "messages/fluent-term": [("pl/app.ftl", key, LOST) for key in ("hi", "n")],
    "messages/webext-placeholder": [("_locales/de/messages.json", "hi", LOST)],
    "messages/english-left": [("th.json", "quiet", "untranslated")],
    "messages/false-alarms": [],
    "messages/i18next-ordinal": [],
}


def gated(folder, **options):
    """The findings, and lint's result."""
    linted = offline_eval.lint(data=folder, fail_on_findings=True, **options)
    sorted_out = offline_eval.triage(folder, fail_on_review=True, **options)
    found = sorted((i["file"], i["id"], i["check"], i["languages"]) for i in linted.items)
    assert found == sorted(
        (item["file"], item["id"], each["check"], item["languages"])
        for item in sorted_out.items
        for each in item["findings"]
    )
    assert linted.gate["passes"] == sorted_out.gate["passes"]
    assert linted.run["files"] == sorted_out.run["files"]
    return [each[:3] for each in found], linted


def roles(result):
    return {each["file"]: each["role"] for each in result.run["files"]}


@pytest.fixture
def plain(tmp_path):
    return shutil.copytree(PROJECTS / "plain", tmp_path / "plain")


@pytest.fixture
def project(write, tmp_path):
    def save(files):
        for name, content in files.items():
            write(f"app/{name}", json.dumps(content) if isinstance(content, dict) else content)
        return tmp_path / "app"

    return save


@pytest.mark.parametrize("name", FINDINGS)
def test_each_project_gives_its_findings(name):
    found, result = gated(FAULTS / name)
    assert found == FINDINGS[name]
    assert result.gate["passes"] == (not found)
    every = [path for path in (FAULTS / name).rglob("*") if path.is_file()]
    assert sorted(roles(result)) == sorted(p.relative_to(FAULTS / name).as_posix() for p in every)


def test_the_source_is_american_english_or_is_asked_for(project):
    _, result = gated(PROJECTS / "two-englishes")
    assert roles(result)["en-US/app.ftl"] == "source"
    folder = project({f"{code}.json": {"a": "5 x"} for code in ("en-GB", "en-CA", "de")})
    with pytest.raises(InputError, match=r"source was not found.*`source`"):
        gated(folder)
    assert roles(gated(folder, source=folder / "en-GB.json")[1])["en-CA.json"] == "checked"


def test_an_extension_names_its_own_source(project):
    texts = {"de": "Bis zu 20 Tabs", "en": "Up to 50 tabs"}
    files = {f"_locales/{c}/messages.json": {"a": {"message": text}} for c, text in texts.items()}
    found, result = gated(project(files | {"manifest.json": {"default_locale": "de"}}))
    assert found == [("_locales/en/messages.json", "a", "number")]
    assert (result.items[0]["languages"], roles(result)["manifest.json"]) == ("de-en", "other")


def test_a_file_that_is_not_read_fails_the_gate_until_it_is_accepted(tmp_path):
    folder = PROJECTS / "apple-storyboard"
    found, result = gated(folder)
    assert (found, result.gate["passes"]) == ([], False)
    assert roles(result)["de.lproj/Main.strings"] == "unread"
    assert roles(result)["de.lproj/Localizable.strings"] == "checked"
    assert "de.lproj/Main.strings" in " ".join(result.verdict)
    offline_eval.export(result, tmp_path / "known.accept")
    assert gated(folder, accept=tmp_path / "known.accept")[1].gate["passes"]


def test_one_bad_file_does_not_stop_the_rest(plain):
    (plain / "de/app.json").write_text('{"save": ')
    found, result = gated(plain)
    assert {file for file, _, _ in found} == {"fr/app.json"}
    assert [(n["kind"], n["about"]) for n in result.notices] == [("unread", "de/app.json")]


def test_an_empty_folder_lacks_every_key(plain):
    (plain / "it").mkdir()
    assert [each for each in gated(plain)[0] if each[2] == "missing"] == [
        ("it/app.json", key, "missing") for key in ("bake", "save")
    ]


def test_a_linked_folder_is_read_and_a_broken_link_is_named(plain, tmp_path):
    (plain / "fr").rename(tmp_path / "elsewhere")
    (plain / "fr").symlink_to(tmp_path / "elsewhere")
    (plain / "de/again").symlink_to(plain)
    assert len(gated(plain)[0]) == 2
    shutil.rmtree(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="fr is a link that leads nowhere"):
        gated(plain)


@pytest.mark.parametrize(
    "option", [("--out-dir", "fr"), ("-o", "fr/app.json"), ("-o", "en/app.json")]
)
def test_no_output_takes_the_place_of_an_input(option, plain, cli):
    before = {path: path.read_bytes() for path in plain.rglob("*.json")}
    cli("triage", plain, option[0], plain / option[1], code=2)
    assert {path: path.read_bytes() for path in plain.rglob("*.json")} == before


def test_the_folder_says_the_language_and_not_a_word_of_the_name(project):
    names = ("sign-in", "user_id", "no_results")
    files = {f"{code}/{name}.json": {"a": "5 x"} for code in ("en", "de") for name in names}
    result = offline_eval.triage(project(files))
    assert [row["languages"] for row in result.summary] == ["en-de"] * 3


def test_what_is_no_translation_is_listed_and_fails_nothing(project):
    others = {
        "package.json": {"name": "app"},
        "app.json": {"b": "c"},
        "README.md": "# Hi",
        "languages.json": '["en", "de"]',
    }
    _, result = gated(project({"en.json": {"a": "Hi"}, "de.json": {"a": "Hallo"}} | others))
    assert result.gate["passes"]
    assert {name for name, role in roles(result).items() if role == "other"} == set(others)


def test_one_languages_folder_or_file_finds_its_source():
    for given in (PROJECTS / "plain/fr", PROJECTS / "plain/fr/app.json"):
        result = offline_eval.triage(given)
        assert [(row["file"], row["review"]) for row in result.summary] == [("app.json", 2)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ftl", (PROJECTS / "deep-fluent/de/a.ftl").read_text()),
        ("app.json", '{"a":' * 150 + '"b"' + "}" * 150),
        ("app.json", '{"a":' * 5000 + '"b"' + "}" * 5000),
    ],
    ids=range(3),
)
def test_deep_nesting_is_refused_by_name(name, content, plain):
    (plain / "de" / name).write_text(content)
    with pytest.raises(InputError, match=rf"de/{name}.* nested over \d+ deep"):
        gated(plain)


def test_a_new_entry_is_for_one_language_and_an_old_one_for_all(tmp_path):
    folder = shutil.copytree(PROJECTS / "accept/locales", tmp_path / "locales")
    assert gated(folder, accept=PROJECTS / "accept/known.accept")[0] == []
    known = tmp_path / "known.accept"
    known.write_text("# Agreed with the shop.\n")
    offline_eval.export(offline_eval.lint(data=folder, languages="en-de"), known)
    assert gated(folder, accept=known)[0] == [("fr.json", "pay", "missing")]
    assert "# Agreed with the shop.\n" in known.read_text()


def test_a_language_that_is_spelled_in_two_ways_is_checked_in_both(project):
    string = '<resources><string name="a">{}</string></resources>'
    texts = {"values": "5 x", "values-he": "6 x", "values-iw": "7 x"}
    folder = project({f"{name}/strings.xml": string.format(text) for name, text in texts.items()})
    assert [file for file, _, _ in gated(folder)[0]] == [
        f"{n}/strings.xml" for n in list(texts)[1:]
    ]


def test_what_a_region_inherits_is_counted():
    rows = offline_eval.triage(PROJECTS / "android-overlay").summary
    assert {row["languages"]: (row["n"], row["inherited"]) for row in rows} == {
        "en-de": (2, 0),
        "en:de-AT": (1, 1),
    }


@pytest.mark.parametrize(
    ("text", "is_right"),
    [
        (r"l\'a\u2026", True),
        ('"l\'a"', True),
        (r"\"a\"", True),
        (r"a\u20", False),
        ('„a" b', False),
    ],
)
def test_androids_escapes(text, is_right, project):
    string = '<resources><string name="a">{}</string></resources>'
    files = {"values/s.xml": string.format("x"), "values-fr/s.xml": string.format(text)}
    assert gated(project(files))[1].gate["passes"] == is_right


def test_java_reads_latin_1(project):
    files = {"m.properties": "a=5 doors", "m_de.properties": "a=5 Türen".encode("latin-1")}
    assert offline_eval.triage(project(files)).items[0]["translation"] == "5 Türen"


def test_a_placeholder_is_quoted_as_the_file_spells_it(project):
    folder = project({"en.lproj/A.strings": 'a = "%g km";', "de.lproj/A.strings": 'a = "km";'})
    assert gated(folder)[1].items[0]["detail"] == "%g (value 1) is lost"


def stringsdict(template, **variables):
    rules = {"NSStringFormatSpecTypeKey": "NSStringPluralRuleType"}
    entry = {name: rules | forms for name, forms in variables.items()}
    return plistlib.dumps({"files": {"NSStringLocalizedFormatKey": template, **entry}})


def test_a_stringsdict_is_compared_as_it_is_shown(project):
    english = stringsdict("%#@n@ in %@", n={"one": "One file", "other": "%d files"})
    german = stringsdict("%#@z@", z={"one": "Eine Datei in %2$@", "other": "%d Dateien in %2$@"})
    polish = stringsdict("%#@n@ w %@", n={"one": "Plik", "many": "plików", "other": "%d pliku"})
    files = {"en": english, "de": german, "pl": polish, "fr": stringsdict("%#@m@ dans %@")}
    found, _ = gated(project({f"{c}.lproj/L.stringsdict": each for c, each in files.items()}))
    assert found == [
        ("fr.lproj/L.stringsdict", "files", LOST),
        ("pl.lproj/L.stringsdict", "files[few]", "missing"),
        ("pl.lproj/L.stringsdict", "files[many]", LOST),
    ]


def test_a_string_catalog_has_all_its_languages(project, tmp_path):
    def text(value, state="translated"):
        return {"stringUnit": {"state": state, "value": value}}

    def plural(**forms):
        return {"variations": {"plural": {name: text(each) for name, each in forms.items()}}}

    counted = {"argNum": 1, "formatSpecifier": "lld", **plural(one="Un", other="%arg jours")}
    strings = {
        "Hello %@": {
            "localizations": {"de": text("Hallo"), "fr": text("Salut %@", "needs_review")}
        },
        "%lld days": {
            "localizations": {
                "en": plural(one="%lld day", other="%lld days"),
                "de": plural(one="Ein Tag", other="%lld Tage"),
                "fr": text("%#@days@") | {"substitutions": {"days": counted}},
            }
        },
        "Quit": {"localizations": {"de": {"variations": {"device": {"other": text("Ende")}}}}},
        "v2": {"shouldTranslate": False},
    }
    folder = project({"Localizable.xcstrings": {"sourceLanguage": "en", "strings": strings}})
    assert [(i["languages"], i["id"], i["check"]) for i in gated(folder)[1].items] == [
        ("en-de", "Hello %@", LOST),
        ("en-fr", "Hello %@", "unfinished"),
        ("en-fr", "Quit", "missing"),
    ]
    offline_eval.triage(folder, out_dir=tmp_path / "out")
    assert (tmp_path / "out/Localizable.xcstrings.review.csv").read_text().count("en-fr") == 2


@pytest.mark.parametrize(
    ("source", "translation", "checks"),
    [
        ("Store at -20 °C", "Bei 20 °C lagern", ["number"]),
        ("Store at 20 °C", "Bei −20 °C lagern", ["number"]),
        ("Store at -20 °C", "Bei minus 20 °C lagern", []),
        ("Pages 10 - 20", "Seiten 10 -20", []),
        ("Rest for 2 h, then take 3 drops", "2 h ruhen, dann 15 Tropfen nehmen", ["number"]),
        ("Open 3-5 pm", "Von 15 bis 17 Uhr geöffnet", []),
        ("sudo apt install kestrel", "sudo apt install kestrel", []),
    ],
)
def test_signs_hours_and_commands(source, translation, checks):
    items = offline_eval.lint([source], [translation], languages="en-de").items
    assert [item["check"] for item in items] == checks
