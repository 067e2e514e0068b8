"""XLIFF, TMX and PO, by their specifications and by gettext's own tools."""

import gettext
import io
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import django
import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_eval import InputError
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.test_set import TranslationFiles, read_test_set
from tests.conftest import ROOT
from tests.scripted import said

SAMPLES = ROOT / "tests/data/localization"
CATALOGS = sorted(Path(django.__file__).parent.rglob("*.po"))


def read(*paths, languages=None, context=None):
    return read_test_set(TranslationFiles(data=list(paths)), languages, context or ReadContext())


def texts(*paths, **options):
    return [(h.identifier, h.source, h.translation) for h in read(*paths, **options)[0]]


def xliff(body, languages='source-language="en" target-language="de"'):
    return f'<xliff version="1.2"><file {languages} original="a"><body>{body}</body></file></xliff>'


def unit(name, source, target):
    both = f"<source>{source}</source><target>{target}</target>"
    return f'<trans-unit id="{name}">{both}</trans-unit>'


@pytest.mark.parametrize(
    ("name", "size"), [("alpha.xlf", 3), ("v2.xliff", 6), ("memory.tmx", 6), ("alpha.po", 2)]
)
def test_each_format_gives_its_segments_and_languages(name, size):
    hypotheses, pair = read(SAMPLES / name)
    assert (len(hypotheses), pair.tag) == (size, "en-de")
    assert hypotheses[0].source == "Click <b>Save</b> to store {0} files."
    given_as_system = read_test_set(
        TranslationFiles(translations=[SAMPLES / name]), None, ReadContext()
    )
    assert given_as_system == (hypotheses, pair)


def test_a_bilingual_file_is_never_read_as_lines(write):
    renamed = write("source.txt", (SAMPLES / "alpha.xlf").read_bytes())
    found, _ = read_test_set(TranslationFiles(renamed, [SAMPLES / "beta.xlf"]), None, ReadContext())
    assert [each.identifier for each in found] == ["u0", "u1", "u2"]
    with pytest.raises(InputError, match="need a plain"):
        read_test_set(TranslationFiles(renamed, [write("t.txt", "a\nb")]), None, ReadContext())


def test_xliff_1(write):
    body = """
      <group translate="no"><trans-unit id="0"><source>ACME</source></trans-unit>
        <trans-unit id="1" translate="yes"><source>Yes</source><target>Ja</target></trans-unit>
      </group>
      <trans-unit id="2"><source>A <g id="1">cat</g><x id="2"/></source>
        <target>Eine <bpt id="1">&lt;b&gt;</bpt>Katze<ept id="1">&lt;/b&gt;</ept></target>
        <alt-trans><source>No</source><target>Ein Hund</target></alt-trans></trans-unit>
      <trans-unit id="3"><source>One. Two.</source>
        <seg-source><mrk mtype="seg" mid="7">One.</mrk> <mrk mtype="seg" mid="8">Two.</mrk>
        </seg-source>
        <target><mrk mtype="seg" mid="8">Zwei.</mrk> <mrk mtype="seg" mid="7">Eins.</mrk></target>
      </trans-unit>
      <trans-unit id="4"><source>Open</source></trans-unit>"""
    context = ReadContext()
    assert texts(write("a.sdlxliff", xliff(body)), context=context) == [
        ("1", "Yes", "Ja"),
        ("2", 'A <g id="1">cat</g><x id="2"/>', "Eine <b>Katze</b>"),
        ("3:7", "One.", "Eins."),
        ("3:8", "Two.", "Zwei."),
        ("4", "Open", ""),
    ]
    assert 'left out 1 unit with translate="no"' in said(context)[0]


def test_xliff_2(write):
    content = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.1" srcLang="en"
      xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0" trgLang="pt-BR"><file id="f"><group id="g">
      <unit id="a"><mtc:matches><mtc:match><source>x</source><target>y</target></mtc:match>
        </mtc:matches><notes><note>A button</note></notes>
        <segment><source><pc id="1">Go</pc></source><target><pc id="1">Ir</pc></target></segment>
        <ignorable><source> </source></ignorable>
        <segment><source><mrk id="m">Now</mrk></source><target>Já<ph id="2"/></target></segment>
      </unit></group></file></xliff>"""
    path = write("a.xlf", content)
    assert texts(path) == [
        ("a:1", '<pc id="1">Go</pc>', '<pc id="1">Ir</pc>'),
        ("a:2", "Now", 'Já<ph id="2"/>'),
    ]
    hypotheses, pair = read(path)
    assert (hypotheses[0].extra, pair.target.tag) == ((("note", "A button"),), "pt-BR")


def test_a_memory_of_three_languages_needs_the_pair(write):
    words = {"de-DE": "Hund", "EN-us": "dog", "fr": "chien"}
    variants = "".join(f'<tuv xml:lang="{k}"><seg>{v}</seg></tuv>' for k, v in words.items())
    path = write("m.tmx", f'<tmx><header srclang="en-US"/><body><tu>{variants}</tu></body></tmx>')
    with pytest.raises(InputError, match="de-de, en-us and fr"):
        read(path)
    assert texts(path, languages="fr-de") == [(None, "chien", "Hund")]


def test_po_contexts_plurals_and_left_out_entries(write):
    content = """msgid ""
msgstr "Language: fr\\nPlural-Forms: nplurals=2; plural=(n > 1);\\n"

msgctxt "verb"
msgid "Open"
msgstr "Ouvrir"

msgctxt "state"
msgid "Open"
msgstr "Ouvert"

msgctxt "state"
msgid "Open"
msgstr "Libre"

msgid "%d day"
msgid_plural "%d days"
msgstr[0] "%d jour"
msgstr[1] "%d de jours"
msgstr[2] "%d jours"

#~ msgid "Old"
#~ msgstr "Vieux"
"""
    context = ReadContext()
    assert texts(write("a.po", content), context=context) == [
        ("verb|Open", "Open", "Ouvrir"),
        ("state|Open", "Open", "Ouvert"),
        ("%d day[0]", "%d day", "%d jour"),
        ("%d day[1]", "%d days", "%d de jours"),
        ("%d day[2]", "%d days", "%d jours"),
    ]
    assert ["obsolete" in said(context)[0], "repeat" in said(context)[1]] == [True, True]


def gettext_tool(*command):
    if not shutil.which(command[0]):
        pytest.skip("gettext is not installed")
    return subprocess.run(command, capture_output=True, check=True).stdout


def test_djangos_catalogs_hold_what_msgfmt_compiles():
    assert len(CATALOGS) > 1000
    for path in CATALOGS[::9]:
        compiled = gettext_tool("msgfmt", "--use-fuzzy", "-o", "-", path)
        messages = gettext.GNUTranslations(io.BytesIO(compiled))._catalog if compiled else {}
        wanted = sum(bool(key and text.strip()) for key, text in messages.items())
        assert sum(bool(text) for *_, text in texts(path)) == wanted, path


def test_a_catalog_reads_the_same_however_it_is_saved(write):
    path = Path(django.__file__).parent / "contrib/sessions/locale/fr/LC_MESSAGES/django.po"
    text = path.read_text("utf-8")
    for content in (
        text.replace("\n", "\r\n"),
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        gettext_tool("msgcat", "--to-code=CP1252", path),
        gettext_tool("msgcat", "--width=20", path),
        gettext_tool("msgcat", "--indent", "--no-wrap", path),
    ):
        assert texts(write("django.po", content)) == texts(path)


WORDS = st.text("abé中😀<>&\"'\\%{}# ", min_size=1).map(lambda text: f"a{text}z")


@given(
    st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4, unique_by=lambda p: p[0]), st.data()
)
def test_all_formats_and_encodings_give_back_the_text(tmp_path_factory, pairs, data):
    from babel.messages import Catalog, pofile

    folder, catalog = tmp_path_factory.mktemp("formats"), Catalog("de")
    first, memory = ElementTree.fromstring(xliff("")), ElementTree.Element("tmx")
    ElementTree.SubElement(memory, "header", srclang="en")
    body = ElementTree.SubElement(memory, "body")
    for number, pair in enumerate(pairs):
        catalog.add(*pair)
        own = ElementTree.SubElement(first.find("file/body"), "trans-unit", id=str(number))
        entry = ElementTree.SubElement(body, "tu")
        for side, language, text in zip(("source", "target"), ("en", "de"), pair, strict=True):
            ElementTree.SubElement(own, side).text = text
            variant = ElementTree.SubElement(entry, "tuv", {"xml:lang": language})
            ElementTree.SubElement(variant, "seg").text = text
    encoding = data.draw(st.sampled_from(["utf-8", "utf-16", "iso-8859-1", "shift_jis"]))
    for name, root in (("a.xlf", first), ("a.tmx", memory)):
        if data.draw(st.booleans()):
            ElementTree.indent(root)
        ElementTree.ElementTree(root).write(folder / name, encoding, xml_declaration=True)
    with (folder / "a.po").open("wb") as file:
        pofile.write_po(file, catalog, width=data.draw(st.integers(10, 80)))
    for path in folder.iterdir():
        assert [each[1:] for each in texts(path)] == pairs


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            '<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + xliff(unit(1, "&b;", "")),
            "entity",
        ),
        ('<!DOCTYPE x [<!ENTITY a SYSTEM "other.txt">]>' + xliff(unit(1, "&a;", "")), "entity"),
        (xliff(unit(1, "<g>" * 100_000 + "</g>" * 100_000, "")), "nested"),
        (xliff(unit(1, "a", "b"))[:-20], "line 1: not well-formed"),
        (xliff(""), "no text"),
        ("<html/>", "neither XLIFF nor TMX"),
    ],
    ids=range(6),
)
def test_bad_xml_is_refused(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read(write("a.xlf", content))


def test_files_are_matched_by_id(write):
    cat, dog, context = unit("c", "cat", "Katze"), unit("d", "dog", "Hund"), ReadContext()
    files = [write("a.xlf", xliff(cat + dog)), write("b.xlf", xliff(dog + cat))]
    found, _ = read(*files, write("c.xlf", xliff(dog)), context=context)
    assert {(h.segment, h.translation) for h in found} == {(1, "Katze"), (2, "Hund")}
    assert said(context) == ["c lacks 1 segment: c."]
    with pytest.raises(InputError, match="another source"):
        read(files[0], write("d.xlf", xliff(unit("c", "cow", "Kuh"))))
    with pytest.raises(InputError, match="differ in their languages"):
        read(files[0], write("e.xlf", xliff(cat, 'source-language="en" target-language="nl"')))


def test_a_column_for_each_engine():
    context = ReadContext()
    found, _ = read(SAMPLES / "wide.xlsx", context=context)
    assert (len(found), {h.system for h in found}) == (18, {"alpha", "beta", "gamma"})
    assert "alpha, beta and gamma are taken as systems" in said(context)[0]
    named = TranslationFiles(data=SAMPLES / "wide.xlsx", systems=["beta"])
    assert {h.system for h in read_test_set(named, None, context)[0]} == {"beta"}


def test_a_po_line_that_is_cut_off_is_refused(write):
    with pytest.raises(InputError, match="line 2: not valid PO"):
        read(write("a.po", 'msgid "Open"\nmsgstr "Ouvr'))


def test_a_column_that_could_be_an_engine_is_named_and_can_be_judged(write):
    path, context = write("t.csv", "source,MT,Other\nYes,Ja,Jawohl\nNo,Nein,Nee"), ReadContext()
    assert len(read(path, context=context)[0]) == 2
    assert "only carried along: Other" in said(context)[0]
    both, _ = read_test_set(TranslationFiles(data=path, systems=["MT", "Other"]), None, context)
    assert [each.translation for each in both] == ["Ja", "Nein", "Jawohl", "Nee"]
