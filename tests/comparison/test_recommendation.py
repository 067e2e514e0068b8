import pytest

import offline_eval
from tests.comparison.test_compare import accuracy


def advice(size=100, **models):
    """Each model is its number of right answers, its file's size and its speed."""
    results = []
    for name, (known, gigabytes, speed) in models.items():
        results.append(result := accuracy(name, known, size=size))
        facts = result.settings["models"][0]
        facts["size"], result.run = (
            gigabytes * 10**9,
            {"tokens_per_second": {facts["sha256"]: speed}},
        )
    return " ".join(offline_eval.compare(results).verdict[1:])


def test_the_better_model_is_kept_though_it_is_larger():
    said = advice(small=(55, 1, 50), large=(90, 4, 10), bloated=(54, 2, 20))
    assert said.startswith("Keep large (4.0 GB). It answers the questions best.")
    assert "every count, size and speed included: bloated (by small)." in said


@pytest.mark.parametrize(("size", "weak"), [(100, True), (300, False)])
def test_among_equals_the_smallest_is_kept(size, weak):
    said = advice(size, q8=(size - 10, 2, 20), q4=(size - 12, 1, 30))
    assert said.startswith("Keep q4 (1.0 GB). It is not shown to differ from q8")
    assert ("evidence is weak" in said, "Beaten" in said) == (weak, False)


def test_the_reason_names_only_the_measures_that_told_the_models_apart():
    results = [accuracy(name, 50, size=100) for name in ("small", "large")]
    results += [accuracy("small", 55, size=101), accuracy("large", 90, size=101)]
    for result in results:
        result.settings["models"][0]["size"] = 10**9
    compared = offline_eval.compare(results)
    _level, telling = compared.summary[0]["figures"]
    (said,) = (line for line in compared.verdict if line.startswith("Keep large"))
    assert said.endswith(f"It is best by {telling}.")
