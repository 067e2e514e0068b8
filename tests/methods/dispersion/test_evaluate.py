import random

import numpy as np
import pytest
from sklearn.decomposition import PCA

import offline_eval
from offline_eval.methods.dispersion.asking import Asking, Collected
from offline_eval.methods.dispersion.evaluate import dispersion
from offline_eval.methods.dispersion.options import DispersionOptions
from offline_eval.methods.dispersion.result import DispersionSettings
from offline_eval.values.questions import Response
from tests.scripted import ScriptedModel, concluded

_chance = random.Random(0)
TITLES = ["".join(_chance.choices("abcdefghijklmnopqrstuvwxyz", k=10)) for _ in range(60)]


def answers(distinct, frame="{}", count=60):
    return [frame.format(TITLES[index % distinct]) for index in range(count)]


def count_of(texts, **options):
    return offline_eval.dispersion(responses=texts, **options).summary[0]


def indel_similarity(first, second):
    """Twice the longest common subsequence over the summed lengths, by the textbook recurrence."""
    row = [0] * (len(second) + 1)
    for letter in first:
        above, row = row, [0]
        for index, other in enumerate(second):
            row.append(above[index] + 1 if letter == other else max(above[index + 1], row[-1]))
    return 2 * row[-1] / (len(first) + len(second))


@pytest.mark.parametrize("references", [None, TITLES[20:45]])
def test_the_count_equals_an_independent_calculation(references):
    texts = answers(25, "I like {}.", 40)
    matrix = np.array([[indel_similarity(a, b) for b in references or texts] for a in texts])
    explained = np.cumsum(PCA().fit(matrix).explained_variance_ratio_)
    row = count_of(texts, references=references)
    assert row["dispersion"] == PCA(0.95).fit(matrix).n_components_
    assert row["interpolated"] == pytest.approx(
        np.interp(0.95, explained, range(1, len(explained) + 1))
    )
    assert row["ci"][0] <= row["dispersion"] <= row["ci"][1]
    squares = np.linalg.svd(matrix, compute_uv=False) ** 2
    uncentred = 1 + (np.cumsum(squares) < 0.95 * squares.sum()).sum()
    assert count_of(texts, references=references, center=False)["dispersion"] == uncentred


@pytest.mark.parametrize("embedding", ["rss-semantic", "sentence"])
def test_the_encoders_counts_equal_an_independent_calculation(embedding):
    vectors = np.random.default_rng(0).normal(size=(30, 48))
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    responses = [Response("m", "t", title) for title in TITLES[:30]]
    by_text = dict(zip(TITLES, vectors, strict=False))
    (row,) = dispersion(
        Collected(responses), DispersionSettings(embeddings=[embedding]), [], by_text
    ).summary
    matrix = vectors if embedding == "sentence" else unit @ unit.T
    assert row["dispersion"] == PCA(0.95).fit(matrix).n_components_


@pytest.mark.parametrize("frame", ["{}", "My favourite is {}."])
def test_the_count_rises_with_the_number_of_distinct_answers(frame):
    counts = [count_of(answers(distinct, frame))["dispersion"] for distinct in (1, 2, 5, 20, 60)]
    assert counts[:3] == [0, 1, 4]
    assert counts == sorted(set(counts))


def compare(**models):
    responses = [Response(model, "t", text) for model, texts in models.items() for text in texts]
    result = dispersion(Collected(responses), DispersionSettings(), [], {})
    said = " ".join(concluded(result).verdict + result.warnings)
    return {row["model"]: row["lower_than"] for row in result.summary}, said


def test_a_model_is_named_only_where_the_intervals_part():
    lower, said = compare(wide=answers(60), narrow=answers(4))
    assert lower == {"narrow": ["wide"], "wide": []}
    assert said.startswith('narrow answers most firmly on "t"')
    assert compare(one=answers(40), other=answers(41))[0] == {"one": [], "other": []}


@pytest.mark.parametrize(
    ("texts", "warning"),
    [
        (["Jazz", "jazz."] * 30, "repeats itself"),
        (["", "..."] * 30, "says nothing"),
        (answers(4, count=20), "unequal numbers"),
    ],
)
def test_a_low_count_for_the_wrong_reason_wins_nothing(texts, warning):
    lower, warnings = compare(odd=texts, wide=answers(60))
    assert lower["odd"] == []
    assert warning in warnings


def test_unequal_lengths_and_cut_responses_are_flagged():
    assert "Length moves" in compare(short=answers(9), long=answers(9, "I have always liked {}"))[1]
    responses = [Response("m", "t", title, cut_off=title < "f") for title in TITLES]
    assert "cut off" in dispersion(Collected(responses), DispersionSettings(), [], {}).warnings[0]


def test_each_sample_has_its_own_seed_and_one_model_is_loaded_at_a_time():
    events = []
    models = [ScriptedModel(lambda request: f" {request.seed}\n", name, events) for name in "ab"]
    responses = (
        Asking(["t"], "Why?", DispersionOptions(n=5, max_tokens=8)).collect(models).responses
    )
    assert len({response.text for response in responses[:5]}) == 5
    assert [" ".join(event) for event in events] == (
        ["check b", "close b", "check a", "run a", "close a", "run b", "close b"]
    )
    reseeded = Asking(["t"], "Why?", DispersionOptions(n=5, max_tokens=8, seed=1)).collect(
        models[:1]
    )
    assert reseeded.responses != responses[:5]
