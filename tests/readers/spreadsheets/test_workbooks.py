import csv
import datetime
import json
import zipfile

import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from offline_eval.readers.questions import read_questions
from offline_eval.readers.spreadsheets.number_formats import shown
from offline_eval.readers.text import ReadContext
from tests.scripted import said

NOON = datetime.datetime(2001, 2, 3, 14, 5, 6)


def answers(path):
    context = ReadContext()
    return [each.answers[0] for each in read_questions(path, context)], " ".join(said(context))


# Most are the examples of Microsoft's "Review guidelines for customizing a number format".
@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1234.59, "####.#", "1234.6"),
        (8.9, "#.000", "8.900"),
        (0.631, "0.#", "0.6"),
        (1234.568, "#.0#", "1234.57"),
        (5.25, "# ???/???", "5 1/4"),
        (12000, "#,###", "12,000"),
        (12200000, "0.0,,", "12.2"),
        (2.5, "0", "3"),
        (-5, "$0.00", "-$5.00"),
        (-1234.5, "#,##0.00_);[Red](#,##0.00)", "(1,234.50)"),
        (3, '0 "km"', "3 km"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (12345678, "00000-0000", "01234-5678"),
        (0.00012, "0.00E+00", "1.20E-04"),
        (NOON, "dddd, mmm d, yy h:mm:ss AM/PM", "Saturday, Feb 3, 01 2:05:06 PM"),
        (NOON, "dd.mm.yyyy;@", "03.02.2001"),
        (datetime.time(0, 3, 59, 400_000), "m:ss.0", "3:59.4"),
    ],
)
def test_number_formats(value, code, text):
    assert shown(value, code) == (text, None)


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (NOON, "mm-dd-yy", "2001-02-03 14:05:06"),
        (NOON, "[$-407]mmmm", "2001-02-03 14:05:06"),
        (5, "[>3]0%;0", "5"),
    ],
)
def test_what_cannot_be_known_is_plain_and_in_doubt(value, code, text):
    found, doubt = shown(value, code)
    assert (found, bool(doubt)) == (text, True)


@given(
    st.floats(allow_nan=False, allow_infinity=False) | st.datetimes(),
    st.text('0#?.,;%E+-/ "[]\\_*ymdhs$', max_size=9),
)
def test_any_format_gives_text(value, code):
    assert isinstance(shown(value, code)[0], str)


# A value, its format, and what Python's own formatting makes of it.
CELLS = st.one_of(
    st.integers(0, 999).map(lambda n: (n / 100, "0%", f"{n}%")),
    st.integers(-(10**8), 10**8).map(lambda n: (n / 100, "#,##0.00", f"{n / 100:,.2f}")),
    st.integers(0, 9999).map(lambda n: (n, "000", f"{n:03}")),
    st.dates(datetime.date(1901, 1, 1)).map(lambda d: (d, "dd mmmm yyyy", f"{d:%d %B %Y}")),
    st.text('ab ,;"=雪', min_size=1, max_size=6).filter(str.strip).map(lambda t: (t, "@", t)),
)


@given(st.lists(CELLS, min_size=1, max_size=4))
def test_a_table_reads_the_same_in_every_format(tmp_path_factory, cells):
    folder = tmp_path_factory.mktemp("formats")
    texts = [text for *_, text in cells]
    with (folder / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("question", "answer"), *(("q", text) for text in texts)])
    lines = (json.dumps({"question": "q", "answer": text}) for text in texts)
    (folder / "t.jsonl").write_text("\n".join(lines))
    old_book = xlwt.Workbook()
    old = old_book.add_sheet("s")
    with xlsxwriter.Workbook(folder / "t.xlsx", {"strings_to_formulas": False}) as book:
        new = book.add_worksheet()
        for row, (value, code, _) in enumerate([("answer", "@", ""), *cells]):
            for sheet, style in (
                (new, book.add_format({"num_format": code})),
                (old, xlwt.easyxf(num_format_str=code)),
            ):
                sheet.write(row, 0, "q" if row else "question")
                sheet.write(row, 1, value, style)
    old_book.save(folder / "t.xls")
    for name in ("t.csv", "t.jsonl", "t.xlsx", "t.xls"):
        assert answers(folder / name) == ([text.strip() for text in texts], ""), name


def test_ods_gives_shown_text_repeats_and_merges_and_no_comment(tmp_path):
    def cell(text, more=""):
        return f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"

    percent = cell("71%", 'office:value="0.71" table:number-rows-spanned="2"')
    comment = "><office:annotation><text:p>note</text:p></office:annotation"
    rows = [
        cell("question") + cell("answer"),
        cell("a") + percent,
        cell("b") + "<table:covered-table-cell/>",
        cell("x<text:s/><text:span>y</text:span>", f'table:number-columns-repeated="2"{comment}'),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as file:
        file.writestr(
            "content.xml", f"<office:x {spaces}><table:table>{body}</table:table></office:x>"
        )
    assert answers(tmp_path / "t.ods") == (["71%", "71%", "x y"], "")


def test_a_hidden_row_is_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("question", "answer"), ("a", "b"), ("c", "d")]):
            sheet.write_row(row, 0, cells)
        sheet.set_row(2, options={"hidden": True})
    found, warnings = answers(tmp_path / "t.xlsx")
    assert (found, "hidden rows, which are read too: A3" in warnings) == (["b", "d"], True)
