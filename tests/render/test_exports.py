import csv
import dataclasses
import json
import re
import shutil
import subprocess
import zipfile

import openpyxl
import pandas
import pytest
from markdown_it import MarkdownIt

import offline_eval
from offline_eval import RunError
from offline_eval.cli.evaluating import evaluate
from offline_eval.cli.parameters import Output
from offline_eval.comparison.options import ShowOptions
from offline_eval.judge.mqm import KNOWN_CATEGORIES
from tests.results import HOSTILE, MARKER
from tests.scripted import gemba, hypotheses, judge

FORMATS = ["json", "jsonl", "csv", "tsv", "xlsx", "md", "tex"]


def content(path):
    if path.suffix != ".xlsx":
        return path.read_text("utf-8")
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(name).decode() for name in book.namelist())


@pytest.mark.parametrize("ending", FORMATS)
def test_no_marker_survives_no_text_in_any_export(results, tmp_path, ending):
    path = tmp_path / f"out.{ending}"
    for name, result in results.items():
        assert MARKER in result.to_json(), name
        offline_eval.export(result, path, text=False)
        assert MARKER not in content(path), name
        assert str(tmp_path.parent) not in content(path), name


def test_no_text_keeps_the_figures(results, tmp_path, cli):
    offline_eval.export(results["gemba"], tmp_path / "a.seg.score", text=False)
    assert (
        MARKER
        not in (tmp_path / "a.seg.score").read_text() + (tmp_path / "a.sys.score").read_text()
    )
    results["choice"].save(tmp_path / f"{MARKER}.json")
    done = cli(
        "compare", tmp_path / f"{MARKER}.json", "--no-text", "--json", "-o", tmp_path / "c.html"
    )
    assert MARKER not in done.stdout + (tmp_path / "c.html").read_text("utf-8")
    assert f"result 1 = {MARKER}.json" in done.stderr
    shown = {
        r["model"]: r["figures"]["choice accuracy"]["value"]
        for r in json.loads(done.stdout)["summary"]
    }
    labels = dict(re.findall(r"(model \d) = ([^;\n]+)", done.stderr))
    stored = {row["model"]: row["accuracy"] for row in results["choice"].summary[:3]}
    assert {labels[label]: value for label, value in shown.items()} == stored


@pytest.mark.parametrize(("ending", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_a_formula_stays_text_and_a_negative_score_a_number(results, tmp_path, ending, delimiter):
    path = tmp_path / f"out.{ending}"
    offline_eval.export(results["mqm"], path)
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, delimiter=delimiter))
    assert len(rows) == 90
    assert rows[0]["source"].startswith(f"'{HOSTILE}")
    assert float(rows[0]["score"]) == -5


def test_a_spreadsheet_holds_text_as_typed_and_no_formula(results, tmp_path):
    path = tmp_path / "out.xlsx"
    offline_eval.export(results["mqm"], path)
    first = pandas.read_excel(path, "items").iloc[0]
    assert (first["source"], first["score"]) == (results["mqm"].items[0]["source"], -5)
    assert "<f>" not in content(path)


def test_a_failed_export_leaves_the_earlier_file(results, tmp_path):
    path = tmp_path / "out.xlsx"
    offline_eval.export(results["gemba"], path)
    earlier = path.read_bytes()
    too_long = dataclasses.replace(
        results["gemba"], items=[results["gemba"].items[0] | {"source": "x" * 40_000}]
    )
    with pytest.raises(RunError, match="Row 2 of the items"):
        offline_eval.export(too_long, path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [earlier]


def test_markup_stays_text_in_markdown_and_latex(results, tmp_path):
    for ending in ("md", "tex"):
        offline_eval.export(results["question"], tmp_path / f"out.{ending}")
    blocks = MarkdownIt("commonmark").enable("table").parse(content(tmp_path / "out.md"))
    inline = [child for block in blocks for child in block.children or []]
    assert {child.type for child in inline} == {"text"}
    assert any(HOSTILE in child.content for child in inline)
    assert "table_open" in {block.type for block in blocks}
    assert r"{[}b{]}\{x\} \textbackslash{}input\textbar{}\%\&" in content(tmp_path / "out.tex")


def test_a_field_that_no_schema_declares_is_private(results, tmp_path):
    result = results["gemba"]
    extended = dataclasses.replace(result, items=[item | {"name": MARKER} for item in result.items])
    offline_eval.export(extended, tmp_path / "r.json", text=False)
    assert MARKER not in content(tmp_path / "r.json")


def test_no_text_keeps_mqm_categories_and_published_models_names(tmp_path):
    mqm = judge(lambda _: "Minor:\n" + "".join(f'{c} - "x"\n' for c in KNOWN_CATEGORIES), "mqm")
    mqm.model.info = dataclasses.replace(mqm.model.info, name="smollm3-3b")
    result = gemba(mqm, hypotheses(a=["x"]))
    offline_eval.export(result, tmp_path / "r.json", text=False)
    saved = json.loads(content(tmp_path / "r.json"))
    assert "accuracy/omission" in saved["summary"][0]["errors"]
    assert saved["summary"][0]["errors"] == result.summary[0]["errors"]
    assert saved["settings"]["model"]["name"] == "smollm3-3b"


def test_every_result_fits_its_schema_and_80_columns_with_or_without_text(
    results, tmp_path, capsys, monkeypatch
):
    monkeypatch.setenv("COLUMNS", "80")
    for name, result in results.items():
        for text in (True, False):
            offline_eval.export(result, tmp_path / "r.json", text=text)
            evaluate("show", ShowOptions(tmp_path / "r.json"), Output())
            printed = capsys.readouterr().out
            assert text or MARKER not in printed, name
            rows = [line for line in printed.splitlines() if line.startswith("│")]
            assert rows and all(len(row) <= 80 and row.endswith("│") for row in rows), name


def test_pandas_and_openpyxl_open_every_data_file(results, tmp_path):
    readers = {
        "csv": pandas.read_csv,
        "tsv": lambda path: pandas.read_csv(path, sep="\t"),
        "jsonl": lambda path: pandas.read_json(path, lines=True),
    }
    for name, result in results.items():
        rows = (
            result.summary
            if result.method in ("meta", "fit", "compare", "validate")
            else result.items
        )
        for ending, read in readers.items():
            offline_eval.export(result, tmp_path / f"r.{ending}")
            assert len(read(tmp_path / f"r.{ending}")) == len(rows), (name, ending)
        offline_eval.export(result, tmp_path / "r.xlsx")
        sheets = pandas.read_excel(tmp_path / "r.xlsx", None)
        assert (len(sheets["summary"]), len(sheets["items"])) == (
            len(result.summary),
            len(result.items),
        )


def test_a_sheet_has_widths_wrapped_text_and_a_filter(results, tmp_path):
    offline_eval.export(results["gemba"], tmp_path / "r.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "r.xlsx")["items"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)
    assert (sheet["E1"].value, sheet["E2"].alignment.wrap_text) == ("source", True)
    assert sheet.column_dimensions["E"].width > 3 * sheet.column_dimensions["B"].width


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_latex_compiles_every_table(results, tmp_path):
    for name, result in results.items():
        offline_eval.export(result, tmp_path / f"{name}.tex")
    inputs = "".join(rf"\input{{{name}}}\clearpage" for name in results)
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{inputs}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:]


def test_a_failed_output_does_not_lose_the_next(cli, write, tmp_path):
    responses = write("r.txt", "a\nb\n" + "c" * 40_000)
    outputs = "-o", tmp_path / "a.xlsx", "-o", tmp_path / "a.json"
    assert "a.xlsx" in cli("dispersion", "--responses", responses, *outputs, code=1).stderr
    assert len(json.loads(content(tmp_path / "a.json"))["items"]) == 3
