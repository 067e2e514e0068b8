import csv
import io
import json

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from offline_eval import InputError
from offline_eval.readers.responses import read_responses
from offline_eval.readers.text import ReadContext, clean
from offline_eval.readers.translations.tables import read_translation_table
from tests.scripted import said

ROWS = [('Er sagte "ja", dann; ging er', "NA"), ("null", '"None," he said')]


def texts(path):
    return [(each.source, each.translation) for each in read_translation_table(path, ReadContext())]


def delimited(rows, delimiter=",", header=("source", "translation"), **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, **options).writerows([header, *rows])
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", delimited(ROWS)),
        ("t.csv", "sep=;\n" + delimited(ROWS, ";")),
        ("t.csv", "My source list\n\n" + delimited([ROWS[0], ("", ""), ROWS[1]], ";") + ";\n"),
        ("t.csv", delimited(ROWS, header=(" SRC ", "MT"))),
        ("t.txt", delimited(ROWS, "\t").encode("utf-16")),
        ("t.tsv", delimited(ROWS, "\t", quoting=csv.QUOTE_ALL)),
        ("t.tsv", "source\ttranslation\n" + "\n".join(map("\t".join, ROWS))),
        ("t.jsonl", "\n\n".join(json.dumps({"src": s, "mt": t}) for s, t in ROWS)),
        ("t.json", json.dumps([{"Source": s, "Translation": t} for s, t in ROWS], indent=1)),
    ],
)
def test_tables_as_people_save_them(write, name, content):
    assert texts(write(name, content)) == ROWS


def test_a_spreadsheet_with_a_title_and_numbers(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet = book.add_worksheet("Data")
        for number, row in enumerate(
            [["Title"], [], ["source", "translation"], *ROWS, [1984, 2.5]]
        ):
            sheet.write_row(number, 1, row)
    assert texts(tmp_path / "t.xlsx") == [*ROWS, ("1984", "2.5")]


def test_a_quotation_over_several_rows_of_a_tsv_swallows_none(write):
    rows = [("a", '"It begins'), ("b", "goes on"), ("c", 'and ends"')]
    assert texts(write("t.tsv", "source\ttranslation\n" + "\n".join(map("\t".join, rows)))) == rows


cells = st.text('ab ,;"\n\t雪', min_size=1, max_size=8).filter(str.strip)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;"))
def test_what_a_csv_writer_writes_is_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_text(delimited(rows, delimiter), "utf-8", newline="")
    assert texts(path) == [(clean(source), clean(target)) for source, target in rows]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "source,text\na,b\n", "no translation column"),
        ("t.csv", "source,translation\n", "no rows"),
        ("t.csv", "source,translation\na,b\nc,d,e\n", "line 3 has 3 cells"),
        ("t.csv", "source,translation\na,b\nc\n", "line 3 has 1 cells"),
        ("t.csv", 'source,translation\na,"b\nc,d\n', "line 2: a cell starts with a quote"),
        ("t.csv", "source,translation,Translation\na,b,c\n", "more than one translation"),
        ("t.csv", "segment,source,translation\n1,a,b\n1,a,c\n", "line 3: this segment already"),
        ("t.jsonl", '{"src": "a", "mt": "b"}\n{"src": "a",\n', "line 3: not valid JSON"),
        ("t.jsonl", '{"src": "a", "mt": "b"}\n{"src": "a"}\n', "line 2 has no translation"),
        ("t.jsonl", '{"src": "a", "mt": ["b"]}\n', "must be text"),
        ("t.json", "[" * 100_000, "too deep"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_table_is_refused_with_its_place(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        texts(write(name, content))


def test_rows_of_several_systems_are_paired_by_source_in_any_order(write):
    content = "system,source,translation,referense\nA,x,1,\nA,y,2,\nA,x,3,\nB,y,4,\nB,x,5,\n"
    context = ReadContext()
    found = read_translation_table(write("t.csv", content), context)
    assert [f"{each.system}{each.segment}={each.translation}" for each in found] == (
        ["A1=1", "A2=2", "A3=3", "B1=5", "B2=4"]
    )
    assert "referense" in said(context)[0]


def test_a_row_of_totals_is_no_segment(write):
    context = ReadContext()
    path = write("t.csv", "system,segment,source,translation\nA,1,x,y\nTotal,1,,\n")
    assert [each.system for each in read_translation_table(path, context)] == ["A"]
    assert "t.csv, line 3" in said(context)[0]


def test_responses_as_lines_or_as_a_table(write):
    lines = read_responses(write("m.txt", "Jazz, surely\n\nRock\n\n"), ReadContext())
    assert [(each.model, each.text) for each in lines] == [
        ("m", "Jazz, surely"),
        ("m", ""),
        ("m", "Rock"),
    ]
    table = read_responses(
        write("r.txt", "Model\tTopic\tResponse\nA\tmusic\tJazz\n"), ReadContext()
    )
    assert table == [("A", "music", "Jazz", False)]


@pytest.mark.parametrize("table", ["response\na\nb\n", '[{"response": "a"}, {"response": "b"}]\n'])
def test_a_markdown_fence_around_a_table_is_ignored(write, table):
    responses = read_responses(write("r.csv", f"```text\n{table}```\n"), ReadContext())
    assert [each.text for each in responses] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [('// mine\n{"response": "a"}', "comments"), ('[{"response": "a"},]', "comma")],
)
def test_json_with_a_comment_or_a_last_comma_gets_its_cause(write, text, cause):
    with pytest.raises(InputError, match=f"line 1: .* no {cause}"):
        read_responses(write("r.json", text), ReadContext())
