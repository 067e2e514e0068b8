"""What a person has changed is never replaced."""

import shutil

import openpyxl
import pytest

import offline_eval
from tests.conftest import FAULTS
from tests.results import use_scripted_models

RATINGS = FAULTS / "ratings"
GEMBA = ["gemba", "-m", "judge", "--data", RATINGS / "engines.xlsx", "-l", "en-de"]


@pytest.fixture(autouse=True)
def scripted(monkeypatch):
    use_scripted_models(monkeypatch)


def change(path, cell="J2"):
    book = openpyxl.load_workbook(path)
    book.active[cell] = "mine"
    book.save(path)


@pytest.mark.parametrize(
    "name",
    ["review-rated.xlsx", "review-own-column.xlsx", "review-own-sheet.xlsx", "review-renamed.xlsx"],
)
def test_a_review_with_no_record_stays(cli, tmp_path, name):
    copy = shutil.copy(RATINGS / name, tmp_path)
    cli(*GEMBA, "-o", tmp_path / "r.json")
    for command in ([*GEMBA, "-o"], [*GEMBA, "--review"], ["show", tmp_path / "r.json", "-o"]):
        assert "somebody's work" in cli(*command, copy, code=2).stderr
    assert (tmp_path / name).read_bytes() == (RATINGS / name).read_bytes()


def test_our_own_files_are_replaced_until_a_person_changes_them(cli, tmp_path):
    review = tmp_path / "review.xlsx"
    outputs = [word for name in ("r.json", "r.xlsx", "r.csv") for word in ("-o", tmp_path / name)]
    for _ in range(2):
        cli(*GEMBA, "--review", review, *outputs)
    change(review, "F2")
    moved = review.rename(tmp_path / "moved.xlsx")
    cli(*GEMBA, "--review", moved, code=2)
    assert openpyxl.load_workbook(moved).active["F2"].value == "mine"


def test_a_review_that_is_saved_during_the_run_stays(tmp_path, monkeypatch):
    review = tmp_path / "review.xlsx"
    options = {"data": RATINGS / "engines.xlsx", "languages": "en-de", "review": review}
    offline_eval.gemba("judge", **options)
    monkeypatch.setattr(
        "offline_eval.api.translations.what_is_known", lambda _: change(review) or {}
    )
    assert "The new one is" in offline_eval.gemba("judge", **options).warnings[-1]
    assert [
        openpyxl.load_workbook(path).active["J2"].value
        for path in (review, tmp_path / "review-2.xlsx")
    ] == ["mine", None]


def test_an_edited_translation_stays(cli, write, tmp_path):
    command = [
        "translate",
        "-m",
        "m",
        "-l",
        "de-en",
        "-s",
        write("s.txt", "Ja"),
        "--out-dir",
        tmp_path,
    ]
    for _ in range(2):
        cli(*command)
    write("m.txt", "Yes, mended\n")
    cli("cache", "clear")
    assert "somebody's work" in cli(*command, code=2).stderr
    assert (tmp_path / "m.txt").read_text() == "Yes, mended\n"


def test_a_cell_that_is_too_long_is_cut_with_a_warning(tmp_path):
    result = offline_eval.gemba(
        "judge", data=RATINGS / "long-note.csv", languages="en-de", review=tmp_path / "r.xlsx"
    )
    cells = [
        cell for row in openpyxl.load_workbook(tmp_path / "r.xlsx").active.values for cell in row
    ]
    assert max(len(str(cell)) for cell in cells) == 32_767
    assert "a cell is cut" in result.warnings[-1]


def test_a_tilde_is_the_home_folder(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    cli(*GEMBA, "-o", "~/r.json", "--review", "~/review.xlsx")
    cli("report", "~/r.json", "-o", "~/r.html")
    assert {"r.json", "review.xlsx", "r.html"} <= {path.name for path in tmp_path.iterdir()}
