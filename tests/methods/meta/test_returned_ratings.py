"""Ratings as reviewers return them, and what they are evidence for."""

import json
import random
import re

import openpyxl
import pytest

import offline_eval
from offline_eval import InputError
from offline_eval.library.heads import read_head
from tests.conftest import FAULTS
from tests.results import use_scripted_models

RATINGS = FAULTS / "ratings"
ENGINES = {"data": RATINGS / "engines.xlsx", "languages": "en-de"}


@pytest.fixture
def scores(monkeypatch, tmp_path):
    use_scripted_models(monkeypatch)
    offline_eval.gemba("judge", **ENGINES).save(tmp_path / "scores.json")
    return tmp_path / "scores.json"


@pytest.mark.parametrize(
    ("name", "warned"),
    [
        ("review-german-libreoffice.csv", None),
        ("review-average-row.xlsx", "as an average or a total: .*row 92"),
        ("review-renamed.xlsx", r"Rating \(1-5\) is taken as the ratings"),
        ("review-own-sheet.xlsx", "the column Note 1-5 is taken as the ratings"),
    ],
)
def test_all_ratings_are_read(scores, name, warned):
    result = offline_eval.meta(RATINGS / name, scores)
    assert result.settings["ratings"] == 90
    assert not warned or re.search(warned, " ".join(result.warnings))


def test_a_typo_is_named_and_does_not_stretch_the_scale(scores, tmp_path):
    result = offline_eval.fit(
        RATINGS / "review-typo55.xlsx",
        "judge",
        tmp_path / "a.head",
        languages="en-de",
        prompted=False,
    )
    assert re.search(r"far outside the scale .*: 55 in .*row \d+", " ".join(result.warnings))
    assert read_head(tmp_path / "a.head").best == 5


def test_edited_translations_count_where_the_score_shows_what_was_rated(scores, tmp_path):
    unsure = offline_eval.meta(RATINGS / "review-postedited.xlsx", scores)
    assert "biases agreement" in " ".join(unsure.verdict)
    offline_eval.gemba("judge", **ENGINES, review=tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    for number in range(2, 92):
        book.active[f"I{number}"] = number % 5
        book.active[f"F{number}"] = "mended" if number < 32 else book.active[f"F{number}"].value
    book.save(tmp_path / "r.xlsx")
    assert offline_eval.meta(tmp_path / "r.xlsx", scores).settings["ratings"] == 90


def test_the_texts_of_every_result_are_checked(scores, tmp_path):
    other = tmp_path / "v2.json"
    offline_eval.gemba("large", data=RATINGS / "engines-v2.xlsx", languages="en-de").save(other)
    for metrics in ([scores, other], [other, scores]):
        with pytest.raises(InputError, match=r"v2.json judged other texts than \d+ of the 90"):
            offline_eval.meta(RATINGS / "review-rated.xlsx", metrics)


def test_a_file_of_penalties_must_be_one_of_the_run(scores):
    with pytest.raises(InputError, match="no file of this run"):
        offline_eval.meta(RATINGS / "dice.csv", scores, lower_is_better="no-such-file")


def test_a_head_fitted_on_dice_is_not_trusted_and_passes_no_gate(cli, scores, tmp_path):
    head = tmp_path / "dice.head"
    offline_eval.fit(RATINGS / "dice.csv", "judge", head, **ENGINES, prompted=False)
    offline_eval.gemba("judge", **ENGINES, head=head).save(scores)
    verdict = offline_eval.meta(RATINGS / "dice.csv", scores).verdict
    assert re.match(
        "Do not trust .*: its head was fitted on these ratings, and learned nothing", verdict[0]
    )
    gate = ["gemba", "-m", "judge", "--head", head, "--data", ENGINES["data"], "-l", "en-de"]
    assert "learned nothing" in cli(*gate, "--baseline", "aster", "--fail-if-worse", code=3).stderr


def test_a_changed_head_is_refused(scores, tmp_path):
    head = tmp_path / "a.head"
    offline_eval.fit(RATINGS / "dice.csv", "judge", head, **ENGINES, prompted=False)
    before, mark, after = head.read_text().partition('"weights": "')
    head.write_text(before + mark + ("B" if after[0] == "A" else "A") + after[1:])
    with pytest.raises(InputError, match="damaged"):
        read_head(head)


@pytest.fixture
def rated(monkeypatch, write, tmp_path):
    """Each row has its rating, and a translation that starts with the judge's score."""

    def script(request):
        return {re.findall(r'"(\d+)', request.messages[0].content)[-1]: 1.0}

    def against_people(rows):
        monkeypatch.setattr("tests.results.script", lambda _: script)
        use_scripted_models(monkeypatch)
        offline_eval.gemba("judge", data=rows, languages="de-en").save(tmp_path / "s.json")
        table = write("r.jsonl", "\n".join(map(json.dumps, rows)))
        return offline_eval.meta(table, tmp_path / "s.json")

    return against_people


def test_ids_may_repeat_across_segments(rated):
    chance = random.Random(0)
    rows = [
        {
            "id": n % 3,
            "segment": n,
            "system": name,
            "source": f"Satz {n}",
            "translation": f"{score} x",
            "rating": score,
        }
        for n in range(1, 31)
        for name in "abc"
        for score in [chance.randrange(100)]
    ]
    assert rated(rows).summary[0]["tau_b"] == pytest.approx(1)


def test_each_level_has_its_own_sentence(rated):
    """The judge follows people on segments, with a small bias that turns the systems around."""
    chance = random.Random(0)
    rows = []
    for number in range(1, 121):
        for place, name in enumerate("abc"):
            rating = 20 * ((number + place) % 3) + 2 * place
            text = f"{rating + 30 - 5 * place} {'y' * place}{'x' * chance.randrange(1, 30)}"
            rows.append(
                {
                    "id": number,
                    "system": name,
                    "source": f"Satz {number}",
                    "translation": text,
                    "rating": rating,
                }
            )
    trust, levels, *_ = rated(rows).verdict
    assert trust.endswith("For whole systems, that is not shown.")
    assert re.match(
        "On single translations.* beats every baseline.* On whole systems, "
        "it puts 0 of 3 .* worse than length",
        levels,
    )
