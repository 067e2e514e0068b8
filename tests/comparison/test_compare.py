import dataclasses

import numpy as np
import pytest
from scipy.stats import binomtest

import offline_eval
from offline_eval import InputError, Result
from offline_eval.methods.choice.asking import AudioInput
from offline_eval.methods.choice.evaluate import choice
from offline_eval.methods.choice.result import ChoiceSettings
from offline_eval.methods.dispersion.result import DispersionSettings
from offline_eval.results.record import model_facts
from offline_eval.stats.rank_agreement import right_picks, spearman, spearman_interval
from offline_eval.values.questions import ChoiceQuestion
from tests.scripted import ScriptedModel, concluded


def accuracy(name, known, tasks=("t",), size=100, scoring="text"):
    """A model that is right on the first `known` questions of each task."""
    asked = [ChoiceQuestion(t, n, str(n), ("yes", "no"), "yes") for t in tasks for n in range(size)]

    def script(request):
        text = request.messages[0].content
        return {"yes" if text.isdigit() and int(text) < known else "no": 1, "A": 1}

    settings = ChoiceSettings(scoring=scoring)
    return concluded(choice([ScriptedModel(script, name)], asked, settings, AudioInput()))


def dispersion(counts):
    (made,) = offline_eval.dispersion(responses=["a", "b", "c"]).summary
    rows = [
        made | {"model": f"my {m}", "topic": t, "dispersion": c}
        for t, own in counts.items()
        for m, c in own.items()
    ]
    names = {model for own in counts.values() for model in own}
    models = [model_facts(ScriptedModel(None, m).info) | {"name": f"my {m}"} for m in names]
    return Result("dispersion", DispersionSettings(models=models), rows, [])


def cells(result, measure="choice accuracy"):
    return {row["model"]: row["figures"][measure] for row in result.summary}


def test_the_paired_test_tells_apart_what_overlapping_intervals_cannot():
    result = offline_eval.compare([accuracy("q4", 57), accuracy("q8", 60), accuracy("q2", 50)])
    found = cells(result)
    assert {name: cell["mark"] for name, cell in found.items()} == {
        "q8": "tied",
        "q4": "tied",
        "q2": "worse",
    }
    assert found["q2"]["ci"][1] > found["q8"]["ci"][0]
    assert found["q4"]["p"] == pytest.approx(binomtest(0, 3).pvalue, abs=0.02)


def test_figures_under_other_settings_are_kept_apart_and_the_setting_is_named():
    result = offline_eval.compare([accuracy("a", 90), accuracy("b", 10, scoring="letter")])
    assert "differ in: scoring, prompt" in result.warnings[0]
    assert not any(cell["mark"] for row in result.summary for cell in row["figures"].values())
    assert (
        "differ in: data"
        in offline_eval.compare([accuracy("a", 9), accuracy("b", 9, size=50)]).warnings[0]
    )


def test_two_results_show_the_items_that_changed():
    result = offline_eval.compare([accuracy("q8", 60), accuracy("q4", 58)])
    assert [(item["question"], item["change"]) for item in result.items] == [
        ("58", "broke"),
        ("59", "broke"),
    ]


def test_rows_go_by_hash_and_carry_size_quantization_and_speed():
    first, second, namesake = accuracy("a", 60), accuracy("a", 60, size=70), accuracy("a", 20)
    sha256 = first.settings["models"][0]["sha256"]
    second.run = {"tokens_per_second": {sha256: 12.5}}
    namesake.settings["models"][0]["sha256"] = "f" * 64
    one, other = offline_eval.compare([first, second, namesake]).summary
    assert (one["size"], one["quantization"], one["tokens_per_second"]) == (1, "F16", 12.5)
    assert (len(one["figures"]), other["sha256"]) == (2, "f" * 64)


def test_an_edited_result_gets_a_message():
    with pytest.raises(InputError, match="incomplete"):
        offline_eval.compare(dataclasses.replace(accuracy("a", 5), summary=[{}]))


def test_validation_by_a_worked_example():
    counts = {"Video games": {"a": 1, "b": 2, "c": 3}, "art": {"a": 2, "b": 2, "c": 1, "z": 9}}
    known = {"a": 60, "b": 55, "c": 50}
    scored = [accuracy(m, k, ("video-games", "art", "golf")) for m, k in known.items()]
    result = offline_eval.validate([dispersion(counts), *scored])
    total, games, art = result.summary
    # Art's ranks are (2.5, 2.5, 1) against (3, 2, 1). Its pairs are a tie and two wrong picks.
    assert (games["spearman"], art["spearman"]) == pytest.approx((-1, 3**0.5 / 2))
    assert total["spearman"] == pytest.approx((3**0.5 / 2 - 1) / 2)
    picks = total["picks"].values()
    assert [each["rate"] for each in picks] == pytest.approx([3.5 / 6, 5 / 6, 1])
    assert [each["coin"] for each in picks] == pytest.approx([0.5, 5 / 6, 1])
    assert all(each["rate_ci"][0] < each["rate"] <= each["rate_ci"][1] for each in picks)
    assert "no accuracy for these models (matched by hash): my z" in result.warnings[0]
    assert "no dispersion for these topics: golf" in result.warnings[1]


def test_nothing_in_common_is_an_error_that_lists_the_names():
    with pytest.raises(InputError, match="topics: art"):
        offline_eval.validate([dispersion({"art": {"a": 1, "b": 2}}), accuracy("a", 5)])


def test_a_tie_in_dispersion_is_a_coin_toss():
    assert right_picks([4, 4], [0.2, 0.9], 0) == [0.5]


@pytest.mark.parametrize("size", [5, 8])
def test_a_topics_interval_covers_the_true_correlation(size):
    generator = np.random.default_rng(0)
    truth = 6 / np.pi * np.arcsin(-0.6 / 2)  # Spearman's rho of a normal pair
    draws = generator.multivariate_normal([0, 0], [[1, -0.6], [-0.6, 1]], (400, size))
    intervals = [spearman_interval(spearman(*draw.T), size) for draw in draws]
    assert 0.92 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.995


def test_file_size_is_the_baseline_and_each_model_is_followed_across_topics():
    counts = {
        "art": {"a": 1, "b": 2, "c": 3},
        "golf": {"a": 2, "b": 1, "c": 3},
        "law": {"a": 3, "b": 4, "c": 5},
    }
    results = [accuracy(m, k, tuple(counts)) for m, k in {"b": 55, "c": 50}.items()]
    results += [accuracy("a", k, [t]) for t, k in {"art": 80, "golf": 70, "law": 60}.items()]
    results.append(dispersion(counts))
    for model in (model for result in results for model in result.settings["models"]):
        model["size"] = {"a": 30, "b": 40, "c": 10}[model["name"][-1]]
    total = offline_eval.validate(results).summary[0]
    # Size is wrong about a and b on each topic, and the count on golf alone.
    assert total["any_size"] == pytest.approx({"pairs": 9, "by_count": 8 / 9, "by_size": 6 / 9})
    assert total["like_size"] == pytest.approx({"pairs": 3, "by_count": 2 / 3, "by_size": 0})
    within = {each["model"]: each["spearman"] for each in total["within_models"]}
    assert within == {"my a": -1, "my b": None, "my c": None}
