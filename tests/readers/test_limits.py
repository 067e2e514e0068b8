import contextlib
import json
import re

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import offline_eval
from offline_eval import InputError
from offline_eval.readers.choices import read_choice_responses, read_choices
from offline_eval.readers.labelled import read_labelled
from offline_eval.readers.questions import read_predictions, read_questions
from offline_eval.readers.responses import read_responses
from offline_eval.readers.text import MAX_FILE_BYTES, MAX_LINES, MAX_TEXT_CHARACTERS, ReadContext
from tests.scripted import said

LONG = "x" * (MAX_TEXT_CHARACTERS + 1)
FIELDS = [
    "question",
    "answer",
    "prediction",
    "response",
    "options",
    "a",
    "b",
    "path",
    "task",
    "human",
]
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=6)
    | st.sampled_from("AB01"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.txt", lambda: f"a\n{LONG}\n", "line 2: the text is over"),
        ("r.csv", lambda: f"response\n{LONG}\n", "line 2, response: the text is over"),
        ("r.txt", lambda: "\n" * (MAX_LINES + 1), "more than 5,000,000 lines"),
        ("r.json", lambda: "[" * 100_000, "too deep"),
        ("r.txt", lambda: "a\n" * 5001, "from 3 to 5000"),
    ],
)
def test_input_past_a_limit_is_refused(write, name, content, message):
    with pytest.raises(InputError, match=message):
        offline_eval.dispersion(responses=write(name, content()))


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "r.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than 500 MB"):
        read_responses(tmp_path / "r.txt", ReadContext())


def test_a_far_cell_in_a_spreadsheet_is_refused_before_it_takes_all_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "r.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "response")
        sheet.write("AZ1048576", "stray")
    with pytest.raises(InputError, match="stray cells"):
        read_responses(tmp_path / "r.xlsx", ReadContext())


@given(st.lists(st.fixed_dictionaries({}, optional=dict.fromkeys(FIELDS, VALUES)), max_size=3))
def test_any_rows_give_data_or_an_input_error(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("rows") / "t.json"
    base = {"question": "Q", "answer": "A", "a": "x", "b": "y", "prediction": "", "label": "l"}
    path.write_text(json.dumps([base | row for row in rows]))
    for read in (
        read_questions,
        read_predictions,
        read_choice_responses,
        lambda path, context: read_labelled(path, None, context),
        lambda path, context: read_choices([path], None, context),
    ):
        with contextlib.suppress(InputError):
            kept = len(read(path, context := ReadContext()))
            left_out = re.findall(r"left out (\d+) malformed", " ".join(said(context)))
            assert kept + sum(map(int, left_out)) == len(rows)


@given(st.lists(st.sampled_from([b"#Q q", b"^ x", b"A x", b"B y", b"C", b"", b"\xe9", b"\xff\0"])))
def test_any_trivia_gives_sound_questions_or_an_input_error(tmp_path_factory, lines):
    path = tmp_path_factory.mktemp("trivia") / "t"
    path.write_bytes(b"\n".join([b"#Q q", b"^ x", b"A x", b"B y", *lines]))
    with contextlib.suppress(InputError):
        for each in read_choices([path], None, ReadContext()):
            assert each.options.count(each.answer) == 1
