import json
import shutil

import numpy as np
import pytest
import soundfile

import offline_eval
from offline_eval import InputError
from tests.conftest import FAULTS
from tests.projector import write_projector

SMALL_WIDTH = 576
TABLE = "question,a,b,c,answer\nWhat is the capital of France?,Paris,Cheese,Swimming,Paris\n"


@pytest.fixture
def tones(tmp_path, write):
    """A set with one question, and the same options, for each clip."""

    def make(**clips):
        for name, pitches in clips.items():
            sound = np.sin(
                2 * np.pi * np.repeat(pitches, 8000) * np.arange(8000 * len(pitches)) / 8000
            )
            soundfile.write(tmp_path / f"{name}.wav", sound / 2, 8000)
        rows = "".join(f"{name}.wav,What is it? <__media__>,low,high,low\n" for name in clips)
        return write("tones.csv", f"path,question,a,b,answer\n{rows}")

    return make


def test_a_quiz_for_one_model_does_not_wait_for_scipy(cli, small, write):
    done = cli("choice", write("q.csv", TABLE), "-m", small, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "numpy" in done.stderr and "scipy" not in done.stderr


@pytest.mark.parametrize("scoring", ["letter", "text", "generate"])
def test_each_scoring_runs(cli, small, write, tmp_path, scoring):
    command = ["choice", write("q.csv", TABLE), "-m", small, "--scoring", scoring, "--rotate"]
    assert "Consistent" in cli(*command, "-o", tmp_path / "r.json").stdout
    result = offline_eval.Result.load(tmp_path / "r.json")
    assert sorted(item["answer_letter"] for item in result.items) == ["A", "B", "C"]
    assert f"scoring:{scoring}" in result.signature
    if scoring == "letter":  # it answers with a letter, though it cannot tell which
        assert all(sum(item["probabilities"]) > 0.3 for item in result.items)
    else:
        assert any(item["picked"] == "Paris" for item in result.items)


def test_an_option_does_not_win_by_being_the_start_of_another(small, write):
    rows = [{"question": "Say exactly: The United States", "answer": "The United States"}]
    rows[0]["options"] = ["The United", "The United States"]
    result = offline_eval.choice(write("q.json", json.dumps(rows)), small, scoring="text")
    assert result.items[0]["correct"]


def test_mtmd_hears_each_clip_whole_and_the_journal_keys_on_its_content(small, tones, tmp_path):
    # The long ones differ only after the projector's window of 30 seconds.
    data = tones(low=[200], high=[2000], long=[200] * 36, longer=[200] * 33 + [2000] * 3)
    projector = write_projector(tmp_path / "mmproj.gguf", SMALL_WIDTH)

    def heard(**options):
        result = offline_eval.choice(data, small, scoring="text", **options)
        return [tuple(sorted(item["probabilities"])) for item in result.items], result

    first, result = heard(mmproj=projector)
    assert len(set(first)) == 4
    assert "audio:mmproj" in result.signature
    shutil.copy(tmp_path / "low.wav", tmp_path / "high.wav")
    second, result = heard(mmproj=projector)
    assert (second, result.run["tokens_decoded"]) == ([first[0], first[0], *first[2:]], 0)
    assert not set(heard(mmproj=write_projector(projector, SMALL_WIDTH, seed=1))[0]) & set(first)
    assert len(set(heard(audio=False)[0])) == 1


def test_a_clip_too_long_for_the_context_and_a_foreign_projector_are_named(small, tones, tmp_path):
    data, path = tones(long=[200] * 300), tmp_path / "mmproj.gguf"
    with pytest.raises(InputError, match=r"long\.wav, does not fit"):
        offline_eval.choice(data, small, mmproj=write_projector(path, SMALL_WIDTH), ctx_size=128)
    with pytest.raises(InputError, match="published with this model"):
        offline_eval.choice(data, small, mmproj=write_projector(path, 64))


def test_clips_that_cannot_be_heard_exit_2(cli, small, pulled, tones, tmp_path):
    command = ["choice", tones(one=[200], two=[300]), "-m", small]
    assert "--no-audio" in cli(*command, code=2).stderr
    assert (
        "models pull whisper-base" in cli(*command, "--transcriber", "whisper-base", code=2).stderr
    )
    (tmp_path / "two.wav").unlink()
    message = cli(*command, "--transcriber", pulled("whisper-tiny"), code=2).stderr
    assert "two.wav does not exist" in message


def test_whisper_hears_past_its_window_and_only_once(
    cli, small, pulled, shared_data, write, tmp_path
):
    seven, nine = (
        soundfile.read(shared_data / f"spoken-digits/{n}_jackson_0.wav")[0] for n in (7, 9)
    )
    pause = np.zeros(4000)
    speech = [*[seven, pause] * 3, np.zeros(8000 * 29), *[nine, pause] * 3]
    soundfile.write(tmp_path / "a.flac", np.concatenate(speech), 8000)
    data = write("q.csv", "path,question,a,b,answer\na.flac,Which number is last?,7,9,9\n")
    command = ["choice", data, "-m", small, "--transcriber", pulled("whisper-tiny")]
    assert "hears only speech" in cli(*command).stdout
    steps = []
    again = offline_eval.choice(
        data,
        small,
        transcriber="whisper-tiny",
        scoring="text",
        progress=lambda s, *_: steps.append(s),
    )
    assert steps
    assert not any("transcribing" in step for step in steps)
    assert any(word in again.items[0]["transcript"].lower() for word in ("9", "nine"))


def test_make_choices_has_a_model_write_phrasings(cli, small, write, tmp_path):
    table = write("t.csv", "text,label\nyay,glad\nboo,sad\n")
    done = cli("make-choices", table, "-o", tmp_path / "s.json", "-m", small, "--phrasings", 10)
    written = (tmp_path / "s.questions.txt").read_text("utf-8").partition(f"model {small}\n")[2]
    assert ("usable phrasings" in done.stderr) == (len(written.splitlines()) < 7)
    assert "s.questions.txt" in done.stdout.replace("\n", "")
    assert f"# written by: model {small}" in (tmp_path / "s.questions.txt").read_text("utf-8")
    assert len(json.loads((tmp_path / "s.json").read_bytes())) == 2


@pytest.mark.slow
def test_with_its_passages_a_small_model_answers_most_policy_questions(pulled):
    result = offline_eval.choice(FAULTS / "answers" / "quiz.xlsx", pulled("smollm2-1.7b"))
    on_policy = [item["correct"] for item in result.items if item.get("context")]
    assert sum(on_policy) >= 0.7 * len(on_policy) > 0
