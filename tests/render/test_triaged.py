"""What `triage` writes back, as other programs read it."""

import csv
import shutil
import subprocess

import polib
import pytest
from lxml import etree
from moz.l10n.model import Entry
from moz.l10n.resource import parse_resource

import offline_eval
from tests.conftest import FAULTS, ROOT

XLIFF_1 = """<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" datatype="plaintext" source-language="en" target-language="de"><body>
  <trans-unit id="size"><source>{}</source><target state="translated">{}</target>
    <note>Theirs</note></trans-unit>
  <trans-unit id="bye"><source>Goodbye</source><target>Tschüss</target></trans-unit>
</body></file></xliff>
"""
XLIFF_2 = """<?xml version="1.0" encoding="UTF-8"?>
<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de">
<file id="f">
  <unit id="size">
    <segment state="translated"><source>{}</source><target>{}</target></segment></unit>
  <unit id="bye"><segment><source>Goodbye</source><target>Tschüss</target></segment></unit>
</file></xliff>
"""
PO = """msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\\nLanguage: de\\n"

# Theirs
#, c-format
msgid "{}"
msgstr "{}"

msgid "Goodbye"
msgstr "Tschüss"
"""
BILINGUAL = {"de.po": PO, "one.xlf": XLIFF_1, "two.xlf": XLIFF_2}
MONOLINGUAL = {
    ("values/strings.xml", "values-de/strings.xml"): (
        '<resources>\n  <string name="size">{}</string>\n  <string name="bye">{}</string>\n'
        "</resources>\n"
    ),
    ("app.properties", "app_de.properties"): "size={}\nbye={}\n",
    ("en.lproj/App.strings", "de.lproj/App.strings"): '"size" = "{}";\n"bye" = "{}";\n',
    ("en/app.ftl", "de/app.ftl"): "size = {}\nbye = {}\n",
    ("en.json", "de.json"): '{{"size": "{}", "bye": "{}"}}',
}
SOURCE = "Up to 5 files"
WRONG = "Bis zu 6 Dateien"


def saved(folder, files, ending="\n"):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.replace("\n", ending).encode())
    return folder


def entries(path):
    sections = parse_resource(str(path)).sections
    return {e.id: e for section in sections for e in section.entries if isinstance(e, Entry)}


def values(path):
    return {name: entry.value for name, entry in entries(path).items()}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", BILINGUAL)
def test_after_two_runs_the_doubted_unit_alone_has_one_note(name, ending, tmp_path):
    project = saved(tmp_path / "in", {name: BILINGUAL[name].format(SOURCE, WRONG)}, ending)
    first = offline_eval.triage(project, out_dir=tmp_path / "once")
    second = offline_eval.triage(tmp_path / "once", out_dir=tmp_path / "twice")
    path = tmp_path / "twice" / name
    assert path.read_bytes() == (tmp_path / "once" / name).read_bytes()
    assert path.read_bytes().count(b"offline-eval:") == 1
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(ending.encode())
    assert [i["translation"] for i in second.items] == [i["translation"] for i in first.items]
    if name == "de.po":
        size, bye = polib.pofile(str(path))
        assert (size.msgstr, sorted(size.flags), bye.flags) == (WRONG, ["c-format", "fuzzy"], [])
        assert "Theirs" in size.tcomment
    else:
        size, bye = etree.parse(path).xpath("//*[@id='size' or @id='bye']")
        assert size.xpath(".//@state") in (["needs-review-translation"], ["initial"])
        assert "number" in "".join(size.xpath(".//*[local-name()='note']/text()"))
        assert bye.xpath(".//@state | .//*[local-name()='note']") == []


def test_msgfmt_takes_a_written_catalog(tmp_path):
    if not shutil.which("msgfmt"):
        pytest.skip("msgfmt is not on PATH")
    offline_eval.triage(ROOT / "offline_eval/examples/recipes.de.po", out_dir=tmp_path)
    command = ["msgfmt", "--statistics", "-o", tmp_path / "a.mo", tmp_path / "recipes.de.po"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env={"LANG": "C"})
    assert "7 translated messages, 1 fuzzy" in done.stderr


@pytest.mark.parametrize("names", MONOLINGUAL, ids=lambda names: names[1])
def test_a_file_of_one_language_keeps_its_units(names, tmp_path):
    source, name = names
    layout = MONOLINGUAL[names]
    files = {source: layout.format(SOURCE, "Goodbye"), name: layout.format(WRONG, "Tschüss")}
    project = saved(tmp_path / "in", files)
    offline_eval.triage(project, out_dir=tmp_path / "out")
    path = tmp_path / "out" / name
    if name.endswith(".json"):
        assert path.read_bytes() == (project / name).read_bytes()
        with path.with_name("de.json.review.csv").open(encoding="utf-8-sig") as table:
            assert [row["id"] for row in csv.DictReader(table)] == ["size"]
    elif name.endswith(".strings"):
        comment, rest = path.read_text("utf-8").split("*/\n")
        assert (comment.startswith("/* offline-eval: number"), rest) == (True, files[name])
    else:
        assert values(path) == values(project / name)
        noted = [key for key, entry in entries(path).items() if "offline-eval:" in entry.comment]
        assert noted == [("size",)]


def test_with_nothing_to_review_the_bytes_are_the_same(tmp_path):
    files = {name: text.format(SOURCE, "Bis zu 5 Dateien") for name, text in BILINGUAL.items()}
    project = saved(tmp_path / "in", files, "\r\n")
    offline_eval.triage(project, out_dir=tmp_path / "out")
    for name in files:
        assert (tmp_path / "out" / name).read_bytes() == (project / name).read_bytes()


def written_back(name, tmp_path):
    offline_eval.triage(FAULTS / "projects" / name, out_dir=tmp_path / "out")
    return next((tmp_path / "out").glob("*de*"))


def test_a_mended_entry_waits_until_a_person_clears_its_flag(tmp_path):
    path = written_back("po-writeback", tmp_path)
    path.write_text(path.read_text().replace("Warte 30", "Warte 20"))
    assert offline_eval.triage(path).items[0]["findings"][0]["check"] == "unfinished"
    path.write_text(path.read_text().replace("#, fuzzy\n", ""))
    assert offline_eval.triage(path).items[0]["decision"] == "ship"


def test_an_empty_entry_is_not_made_fuzzy(tmp_path):
    offline_eval.triage(saved(tmp_path / "in", {"de.po": PO.format(SOURCE, "")}), out_dir=tmp_path)
    assert polib.pofile(str(tmp_path / "de.po"))[0].flags == ["c-format"]


def test_new_stays_new_and_an_approval_goes(tmp_path):
    tree = etree.parse(written_back("xliff12-writeback", tmp_path))
    assert tree.xpath("//@state") == ["new", "needs-review-translation"]
    assert tree.xpath("//@approved") == []


def test_only_the_doubted_segment_changes(tmp_path):
    segments = etree.parse(written_back("xliff20-writeback", tmp_path)).findall(".//{*}segment")
    assert [dict(each.attrib) for each in segments] == [
        {"id": "s1", "state": "final", "subState": "acme:legal"},
        {"id": "s2", "state": "initial"},
    ]


def test_text_that_looks_like_our_note_stays(tmp_path):
    path = written_back("note-in-text", tmp_path)
    assert path.read_bytes() == (FAULTS / "projects/note-in-text" / path.name).read_bytes()
