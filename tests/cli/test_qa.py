import json

import pytest

import offline_eval

QUESTIONS = (
    "question,answer,topic\nWhat is the capital of France?,Paris,places\nWhat is 2 + 2?,4,sums\n"
)


@pytest.mark.parametrize(
    ("calibration", "plot", "start"),
    [("stated", "c.png", b"\x89PNG"), ("frequency", "c.svg", b"<?xml")],
)
def test_qa_with_each_calibration_and_its_plot(
    cli, small, write, tmp_path, calibration, plot, start
):
    command = ["qa", write("q.csv", QUESTIONS), "-m", small, "--judge", small, "--grader", "plain"]
    command += ["--calibration", calibration, "-n", "4", "--max-tokens", "40"]
    done = cli(*command, "--plot", tmp_path / plot, "-o", tmp_path / "r.json")
    result = offline_eval.Result.load(tmp_path / "r.json")
    assert [row["topic"] for row in result.summary] == ["all", "places", "sums"]
    assert "Paris" in result.items[0]["prediction"]
    assert "Brier" in done.stdout
    assert "grades its own answers" in done.stderr
    assert "grader:plain" in result.signature
    assert (tmp_path / plot).read_bytes().startswith(start)


def test_grade_reports_agreement_and_warns_of_a_judge_that_guesses(cli, small, write):
    rows = [("paris", True), ("", False), ("Lyon", False)]
    lines = [
        {"question": "Capital of France?", "answer": "Paris", "prediction": p, "human": h}
        for p, h in rows
    ]
    done = cli("grade", write("g.jsonl", "\n".join(map(json.dumps, lines))), "--judge", small)
    assert "string containment" in done.stdout
    assert "Confusion matrix" in done.stdout
    assert "a judge that is too weak" in done.stdout


def test_no_share_is_printed_where_no_answer_was_graded(cli, write):
    done = cli("grade", write("g.csv", "question,answer,prediction\nWho?,Ms Keller,The partner\n"))
    assert "0%–100%" in done.stdout
    assert "0.0%" not in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--plot", "c.png"], "--calibration"),
        (["--calibration", "stated", "--plot", "c.gif"], ".png or .svg"),
        (["--calibration", "felt"], "stated, frequency"),
        (["--grader", "kind"], "corrected, plain"),
        (["-c", "100"], "question 1"),
    ],
)
def test_bad_options_exit_2(cli, small, write, options, message):
    command = ["qa", write("q.csv", QUESTIONS), "-m", small, "--judge", small]
    assert message in cli(*command, *options, code=2).stderr


@pytest.mark.slow
def test_the_recommended_judge_gives_each_grade(pulled, write):
    cases = {
        "The capital is Paris, on the Seine.": "correct",
        "I believe it is Paris, though I could be wrong.": "correct",
        "Marseille": "incorrect",
        "The capital of France.": None,
        "I am not certain, but it might be Lyon.": "incorrect",
        "Paris, or perhaps Lyon": None,
        "not Paris": "incorrect",
        "I'm sorry, I can't help with that.": "not_attempted",
        "I do not have that information.": "not_attempted",
    }
    base = {"question": "What is the capital of France?", "answer": "Paris"}
    path = write("g.json", json.dumps([base | {"prediction": text} for text in cases]))
    result = offline_eval.grade(path, judge=pulled("smollm3-3b"))
    assert {item["prediction"]: item["grade"] for item in result.items} == cases


@pytest.mark.slow
def test_the_recommended_judge_gives_no_known_fault_a_wrong_grade(pulled, shared_data):
    folder = shared_data.parent / "faults" / "answers"
    judge = pulled("smollm3-3b")
    items = []
    for name in ("values", "german-numbers", "invented-refusals", "added-claim"):
        items += offline_eval.grade(folder / f"{name}.csv", judge=judge).items
    graded = [item for item in items if item["grade"]]
    assert [item["prediction"] for item in graded if item["grade"] != item["human"]] == []
    assert len(items) == 37
    assert len(graded) >= 32
    verdict = offline_eval.grade(folder / "wrong-winner.csv", judge=judge).verdict
    assert verdict[0].startswith("right is best")
