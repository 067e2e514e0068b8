import json

import pytest

import offline_eval
from offline_eval import InputError

EXACT = {
    "sys_pairs_agree": "pairs_agree",
    "sys_pairs": "pairs",
    "sys_accuracy": "accuracy",
    "sys_pearson": "pearson",
    "metric_none_on_rated_segments": "missing",
    "seg_n": "n",
    "seg_kendall_tau_b": "tau_b",
    "seg_pearson": "segment_pearson",
    "seg_acc_eq_star_by_item": "acc_eq",
    "seg_acc_eq_epsilon": "epsilon",
    "seg_acc_eq_all_ties_baseline": "acc_eq_all_ties",
    "spa_segments": "spa_segments",
}
PAIRS = ("en-de", "zh-en")


def assert_figures(row, expected, spa_tolerance=None):
    for name, value in expected.items():
        if name == "spa":
            assert row["spa"] == pytest.approx(value, abs=spa_tolerance)
        elif name != "spa_range_10_seeds_and_orders":
            assert row[EXACT[name]] == pytest.approx(value, abs=1e-6), name


def run(folder, pairs, metrics, exclude=()):
    result = offline_eval.meta(
        [folder / f"human-scores/{pair}.mqm.seg.score" for pair in pairs],
        [folder / f"metric-scores/{pair}/{name}.seg.score" for name in metrics for pair in pairs],
        exclude=exclude,
    )
    assert [row["metric"] for row in result.summary] == [*metrics, "constant"]
    return result


@pytest.mark.parametrize(
    ("setting", "exclude"),
    [("paper", ["refA", "refB", "en-de:M2M100_1.2B-B4"]), ("with_refB_and_outlier", ["refA"])],
)
@pytest.mark.lengthy
def test_the_figures_of_mt_metrics_eval_on_wmt22(shared_data, setting, exclude):
    folder = shared_data / "wmt22-scores"
    expected = json.loads((folder / "expected.json").read_bytes())
    result = run(folder, PAIRS, list(expected[setting]), exclude)
    for pair in PAIRS:
        assert result.settings["pairs"][pair]["systems"] == expected["systems"][setting][pair]
    for row, figures in zip(result.summary, expected[setting].values(), strict=False):
        assert_figures(row, figures["pooled"])
        for pair in PAIRS:
            assert_figures(row["by_pair"][pair], figures[pair], 0.01)


@pytest.mark.parametrize("pair", PAIRS)
def test_the_figures_of_mt_metrics_eval_on_the_sample(shared_data, pair):
    folder = shared_data / "wmt22-sample"
    expected = json.loads((folder / "expected.json").read_bytes())[pair]["metrics"]
    *rows, constant = run(folder, [pair], list(expected)).summary
    for row, figures in zip(rows, expected.values(), strict=True):
        assert_figures(row, figures, 0.02)
    assert constant["acc_eq"] == pytest.approx(figures["seg_acc_eq_all_ties_baseline"])
    assert (constant["tau_b"], constant["pearson"], constant["pairs_agree"]) == (None, None, 0)


@pytest.fixture
def scores(write):
    def write_scores(name, **systems):
        return write(name, "".join(f"{s}\t{v}\n" for s, values in systems.items() for v in values))

    return write_scores


def test_the_system_file_beside_a_segment_file_is_used(scores):
    human = scores("h.seg.score", a=[2, 2], b=[1, 1])
    metric = scores("m.seg.score", a=[9, 9], b=[1, 1])
    assert offline_eval.meta(human, metric).summary[0]["pairs_agree"] == 1
    scores("m.sys.score", a=[1], b=[9])
    assert offline_eval.meta(human, metric).summary[0]["pairs_agree"] == 0


def test_a_metric_on_a_sample_holds_every_row_to_that_sample(scores):
    human = scores("h.seg.score", a=[2, 2, 0], b=[1, 1, 9])
    scores("h.sys.score", a=[1.3], b=[3.7])
    part = scores("part.seg.score", a=[5, 5, None], b=[4, 4, None])
    result = offline_eval.meta(human, [part, scores("all.seg.score", a=[2, 2, 9], b=[1, 1, 0])])
    assert [(row["pairs_agree"], row["n"]) for row in result.summary[:2]] == [(1, 4), (1, 4)]
    assert "2 of 3 rated segments" in result.warnings[0]
    assert "on 2 segments, intervals are too narrow" in result.warnings[1]


def test_a_metrics_own_reference_is_not_ranked(scores):
    systems = {"a": [1, 2], "b": [2, 3], "refA": [3, 4]}
    result = offline_eval.meta(
        scores("h.seg.score", **systems), scores("m-refA.seg.score", **systems)
    )
    assert result.summary[0]["pairs"] == 1
    assert "refA" in result.warnings[0]


@pytest.mark.parametrize(
    ("humans", "metrics", "exclude", "message"),
    [
        (["en-de.h", "zh-en.h"], ["m"], [], "Cannot tell the language pair"),
        (["en-de.h", "zh-en.h"], ["en-de/m"], [], "0 files for zh-en"),
        (["en-de.h"], ["zh-en/m"], [], "no `human` file"),
        (["en-de.h", "en-de.g"], ["en-de/m"], [], "second `human`"),
        (["en-de.h"], ["m"], ["zh-en:a"], "matches no system"),
        (["en-de.h"], ["m"], ["en-de:a"], "1 systems in common"),
    ],
)
def test_an_unclear_match_is_refused(scores, humans, metrics, exclude, message):
    files = [[scores(f"{n}.seg.score", a=[1, 2], b=[2, 3]) for n in ns] for ns in (humans, metrics)]
    with pytest.raises(InputError, match=message):
        offline_eval.meta(*files, exclude=exclude)


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ({"a": [1], "b": [2]}, "has 1 segments for each system, and .* has 2"),
        ({"a": [1, 2], "b": [2]}, "1 scores for b, and 2 for a"),
        ({"a": [1, "high"], "b": [2, 3]}, "line 2"),
    ],
)
def test_a_faulty_score_file_is_refused(scores, systems, message):
    with pytest.raises(InputError, match=rf"m\.seg\.score.*{message}"):
        offline_eval.meta(
            scores("h.seg.score", a=[1, 2], b=[2, 3]), scores("m.seg.score", **systems)
        )
