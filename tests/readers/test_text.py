import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_eval import InputError
from offline_eval.readers.languages import pair_in, parse_pair
from offline_eval.readers.responses import read_responses
from offline_eval.readers.text import ReadContext, read_lines
from offline_eval.readers.translations.parallel import read_parallel
from offline_eval.readers.translations.scores import read_scores
from offline_eval.readers.translations.tables import read_translation_table
from tests.scripted import said

TEXT = "Grüße\n雪 NA\n"


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")),
        *(TEXT.replace("\n", end).encode() for end in ("\r\n", "\r", " \n")),
        TEXT.rstrip().encode(),
        TEXT.replace("ü", "u\u0308").encode(),
    ],
)
def test_every_way_of_saving_gives_the_same_lines(write, data):
    assert read_lines(write("a.txt", data), ReadContext()) == ["Grüße", "雪 NA"]


def test_only_a_line_feed_ends_a_segment(write):
    assert len(read_lines(write("a.txt", "a\u2028b\x85c\rd\x0be\nf\n"), ReadContext())) == 2


def test_a_legacy_encoding_is_never_guessed_in_silence(write):
    path = write("a.txt", "plain\nViele Grüße aus der Stadt\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"a\.txt, line 2.*`encoding`"):
        read_lines(path, ReadContext())
    assert read_lines(path, ReadContext("cp1252"))[1] == "Viele Grüße aus der Stadt"
    assert read_lines(write("b.txt", TEXT), ReadContext("cp1252"))[0] == "Grüße"


@given(
    st.binary(max_size=80) | st.text('ab,;\t"\r\n{}[]:1', max_size=60).map(str.encode),
    st.booleans(),
)
def test_any_bytes_give_data_or_an_input_error(tmp_path_factory, data, with_header):
    for name in ("x.csv", "x.tsv", "x.jsonl", "x.txt", "x.xlsx"):
        path = tmp_path_factory.getbasetemp() / name
        header = b"source,translation\n" if name == "x.csv" else b"source\ttranslation\n"
        path.write_bytes(header * with_header + data)
        for reader in (read_translation_table, read_responses, read_scores):
            with contextlib.suppress(InputError):
                assert reader(path, ReadContext())


def test_blank_lines_at_the_end_go_but_an_empty_last_translation_stays(write):
    source, system = write("s", "a\nb\n\n\n"), write("sys.txt", "x\n\n\n")
    found = read_parallel(source, [system], None, None, ReadContext())
    assert [(each.system, each.segment, each.translation) for each in found] == [
        ("sys", 1, "x"),
        ("sys", 2, ""),
    ]


def test_a_line_that_is_blank_everywhere_is_left_out_and_the_numbering_stays():
    context = ReadContext()
    found = read_parallel(["a", "", "b"], ["x", "", "y"], None, None, context)
    assert [each.segment for each in found] == [1, 3]
    assert "segment 2" in said(context)[0]


def test_systems_whose_stems_clash_get_longer_names(write):
    paths = [write(name, "x\n") for name in ("a/out.txt", "b/out.txt", "run.1", "run.2")]
    found = read_parallel(["s"], paths, None, None, ReadContext())
    assert [each.system for each in found] == ["a/out", "b/out", "run.1", "run.2"]


@pytest.mark.parametrize(
    ("text", "names", "tag"),
    [
        ("zh-en", ("Chinese", "English"), "zh-en"),
        ("german:English", ("German", "English"), "de-en"),
        ("en:pt-BR", ("English", "Brazilian Portuguese"), "en:pt-BR"),
        ("zh-Hant:en", ("Traditional Chinese", "English"), "zh-Hant:en"),
        ("deu-fra", ("German", "French"), "de-fr"),
    ],
)
def test_languages_by_tag_or_name(text, names, tag):
    pair = parse_pair(text)
    assert ((pair.source.name, pair.target.name), pair.tag) == (names, tag)


@pytest.mark.parametrize(
    "text", ["xx-en", "en", "en-pt-BR", "pt-BR", "Germn:en", "en:", "en:de-QQ"]
)
def test_unknown_languages_are_refused(text):
    with pytest.raises(InputError, match="`languages` as zh-en"):
        parse_pair(text)


def test_a_pair_is_found_in_a_name_only_where_it_is_clear():
    names = ["en-de.mqm", "GEMBA-GPT4-DA-src", "wmt22.zh_en", "en-de-vs-zh-en", "my-run"]
    assert list(map(pair_in, names)) == ["en-de", None, "zh-en", None, None]
