"""A team's own IDs, references and ratings, from the input to the verdict."""

import csv
import re

import openpyxl
import pytest
import sacrebleu

import offline_eval
from offline_eval import InputError
from tests.conftest import ROOT
from tests.results import use_scripted_models

SAMPLES, EXAMPLES = ROOT / "tests/data/localization", ROOT / "docs/examples"


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "saved.json"


@pytest.fixture
def judge(monkeypatch, saved):
    """Runs gemba with a judge that scores by a function of the prompt."""

    def run(score, **options):
        def script(_):
            return lambda request: {str(score(request.messages[-1].content)): 1.0}

        monkeypatch.setattr("tests.results.script", script)
        use_scripted_models(monkeypatch)
        result = offline_eval.gemba("judge", languages="en-de", **options)
        result.save(saved)
        return result

    return run


def translation(prompt):
    return re.findall(r'"(.*)"', prompt)[-1]


def fill_in(path, rate):
    book = openpyxl.load_workbook(path)
    headings, *rows = book.active.iter_rows()
    for cells in rows:
        row = {heading.value: cell for heading, cell in zip(headings, cells, strict=True)}
        row["Rating"].value = rate({name: cell.value for name, cell in row.items()})
    book.save(path)


@pytest.mark.parametrize(
    ("name", "identifier"),
    [("mixed-ids.csv", "5a"), ("numeric-ids.csv", "10500"), ("long.xlsx", None)],
)
def test_every_output_shows_the_users_ids(judge, tmp_path, name, identifier):
    if identifier is None:
        *_, last = openpyxl.load_workbook(SAMPLES / name).active.values
        identifier = last[0]
    result = judge(lambda _: 50, data=SAMPLES / name, worst=18, review=tmp_path / "review.xlsx")
    assert (len(result.items), identifier in {item["id"] for item in result.items}) == (18, True)
    for ending in ("csv", "jsonl", "md", "html", "json"):
        offline_eval.export(result, tmp_path / f"out.{ending}")
        assert identifier in (tmp_path / f"out.{ending}").read_text("utf-8")
    rows = list(openpyxl.load_workbook(tmp_path / "review.xlsx").active.values)
    assert identifier in [row[0] for row in rows]


def test_extra_columns_stay(judge):
    assert judge(lambda _: 5, data=SAMPLES / "mixed-ids.csv").items[0]["extra"] == {
        "Reviewer note": "x"
    }


def test_several_references_are_averaged(judge):
    references = [["Guten Tag"], ["Hallo Leute"]]
    texts = {"source": ["Hi"], "translations": ["Guten Morgen"], "reference": references}
    (row,) = judge(lambda prompt: 80 if "Tag" in prompt else 20, **texts).summary
    assert row["score"] == 50
    assert row["chrf"] == pytest.approx(sacrebleu.corpus_chrf(["Guten Morgen"], references).score)


def test_the_verdict_names_a_winner_with_more_findings(judge):
    result = judge(lambda prompt: 90 if "60" in prompt else 50, data=SAMPLES / "wide.xlsx")
    assert "gamma scores highest, but the checks flag 8 possible faults" in " ".join(result.verdict)


def test_few_ratings_are_matched_by_id_and_called_too_few(judge, saved):
    judge(lambda prompt: len(prompt) % 100, data=SAMPLES / "long.xlsx")
    verdict = offline_eval.meta(SAMPLES / "ratings.xlsx", saved).verdict
    assert verdict[0].startswith("The ratings are too few")


@pytest.mark.parametrize(("sign", "advice"), [(1, "You can trust"), (-1, "Do not trust")])
def test_round_trip(judge, saved, tmp_path, sign, advice):
    review = tmp_path / "review.xlsx"

    def quality(text):
        return sum(text.encode()) % 5

    def score(prompt):
        return 50 + 10 * sign * quality(translation(prompt))

    judge(score, data=EXAMPLES / "engines.xlsx", review=review)
    fill_in(review, lambda row: quality(row["Translation"]))
    assert offline_eval.meta(review, saved).verdict[0].startswith(advice)
    with pytest.raises(InputError, match="somebody's work"):
        judge(score, data=EXAMPLES / "engines.xlsx", review=review)


def test_only_the_random_sample_measures_agreement(judge, saved, tmp_path):
    rows = [{"source": f"Day {n}", "a": f"Tag {n}", "b": f"Der Tag {n % 90}"} for n in range(100)]
    review, seen = tmp_path / "review.xlsx", []
    judge(lambda prompt: len(prompt) % 7, data=rows, review=review)
    fill_in(review, lambda row: seen.append(row) or len(seen) % 5)
    assert [bool(row["Findings"]) for row in seen[:11]] == [True] * 10 + [False]
    assert sum(row["Sample"] == "random" for row in seen) == 60 < len(seen)
    assert offline_eval.meta(review, saved).settings["ratings"] == 60


def test_check_judge_damages_a_system_where_there_is_no_reference(monkeypatch):
    use_scripted_models(monkeypatch)
    result = offline_eval.check_judge("judge", data=[SAMPLES / "alpha.xlf", SAMPLES / "beta.xlf"])
    assert "the translations of alpha are damaged" in " ".join(result.warnings)


def test_the_manuals_path_with_a_real_model(cli, small, tmp_path):
    data = ["--data", EXAMPLES / "engines.xlsx", "-l", "en-de"]
    saved, review = tmp_path / "scores.json", tmp_path / "review.xlsx"
    gate = ["lint", *data, "--glossary", EXAMPLES / "glossary.csv", "--fail-on-findings"]
    assert "250 became 25" in cli(*gate, code=3).stdout
    cli(*gate, "--system", "aster")
    cli("gemba", "-m", small, *data, "--review", review, "-o", saved)
    with (EXAMPLES / "ratings.csv").open() as file:
        ratings = {(row["ID"], row["System"]): int(row["Rating"]) for row in csv.DictReader(file)}
    fill_in(review, lambda row: ratings[row["ID"], row["System"]])
    filled, table = (
        cli.json("meta", "--human", human, "--metric", saved)
        for human in (review, EXAMPLES / "ratings.csv")
    )
    assert filled["settings"]["ratings"] == 90
    assert filled["summary"][0]["tau_b"] == pytest.approx(table["summary"][0]["tau_b"])
    head = tmp_path / "ours.head"
    fitted = cli.json("fit", review, "-m", small, "-l", "en-de", "-o", head, "--no-prompted")
    assert fitted["settings"]["rows"] == 90
    nightly = ["gemba", "-m", small, *data, "--head", head, "--fail-if-worse", "--baseline"]
    assert "cedar" in cli(*nightly, "aster", code=3).stderr
    assert "30 segments cannot tell" in cli(*nightly, "cedar", code=3).stderr
    cli(*nightly, "cedar", "--tolerance", "50")
