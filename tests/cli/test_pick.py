"""`divergence`, `translate` and `pick`, with real models."""

import shutil

import llama_cpp
import numpy as np
import pytest
from scipy.special import log_softmax

import offline_eval
from offline_eval.engine.journal import journal_path
from offline_eval.library.find import chat_model
from tests.conftest import ROOT
from tests.projector import write_projector
from tests.tiny_models import write_model


def log_probabilities(name, text):
    model = llama_cpp.Llama(
        str(chat_model(name).path),
        n_threads=1,
        n_threads_batch=1,
        logits_all=True,
        flash_attn=True,
        verbose=False,
    )
    tokens = model.tokenize(b"\n", False) + model.tokenize(text.encode(), False)
    model.eval(tokens[:-1])
    return log_softmax(model.scores[: len(tokens) - 1].astype(float), axis=1), tokens[1:]


def test_divergence_agrees_with_the_full_vocabulary(cli, small, pulled, write):
    better = pulled("smollm2-135m-f16")
    text = (ROOT / "offline_eval/examples/reference.en").read_text("utf-8")[:780].strip()
    result = cli.json(
        "divergence", "-m", small, "-m", better, "--against", better, "--text", write("t", text)
    )
    itself, row = result["summary"]
    (theirs, following), (ours, _) = (log_probabilities(name, text) for name in (better, small))
    assert row["kl"] == pytest.approx((np.exp(theirs) * (theirs - ours)).sum(1).mean(), rel=0.05)
    assert row["same_top"] == pytest.approx((theirs.argmax(1) == ours.argmax(1)).mean(), abs=0.03)
    surprise = -theirs[np.arange(len(following)), following].mean()
    assert row["reference_perplexity"] == pytest.approx(np.exp(surprise), rel=0.01)
    assert (itself["kl"], itself["same_top"]) == (pytest.approx(0, abs=1e-5), 1)
    assert "receipt" not in str(result)
    assert b"receipt" not in journal_path().read_bytes()


def test_other_vocabularies_are_refused(cli, small, tmp_path):
    other = write_model(tmp_path / "m.gguf", "gemma3")
    assert (
        "different vocabularies"
        in cli("divergence", "-m", other, "--against", small, code=2).stderr
    )


def test_translate_with_a_real_model(cli, small, write, tmp_path):
    source = write("s.de", "Guten Morgen.\n\nDanke.\n")
    cli("translate", "-m", small, "-l", "de-en", "-s", source, "--out-dir", tmp_path / "out")
    lines = (tmp_path / "out" / f"{small}.txt").read_text("utf-8").split("\n")
    assert list(map(bool, lines)) == [True, False, True, False]


def test_pick_on_a_folder_with_stray_files(cli, tmp_path, write):
    folder = tmp_path / "models"
    folder.mkdir()
    for name in ("gemma3", "qwen3moe"):
        write_model(folder / f"{name}.gguf", name)
    write_projector(folder / "mmproj.gguf", 8)
    shutil.copy(folder / "gemma3.gguf", folder / "z-copy.gguf")
    broken = (folder / "qwen3moe.gguf").read_bytes().replace(b"ffn_gate_inp", b"ffn_gate_xyz")
    (folder / "broken.gguf").write_bytes(broken)
    texts = ["-s", write("s.de", "Ja\nNein"), "-r", write("r.en", "Yes\nNo"), "-l", "de-en"]
    command = [
        "pick",
        folder,
        "--topic",
        "art",
        *texts,
        "--questions",
        ROOT / "offline_eval/examples/music.csv",
    ]
    done = cli(*command, "-o", tmp_path / "r.json", "-o", tmp_path / "r.html")
    assert done.stderr.startswith("The plan:\n  questions: about")
    assert done.stdout.startswith("No model can be recommended"), "their weights are random"
    for stray in ("mmproj.gguf is no chat model", "z-copy.gguf, which is a copy", "Skipped broken"):
        assert (done.stdout + done.stderr).count(stray) == 1
    assert "against size" in (tmp_path / "r.html").read_text("utf-8")
    first = offline_eval.show(tmp_path / "r.json")
    assert all(
        row["tokens_per_second"] > 0 and row["memory"] > row["size"] for row in first.summary
    )
    again = cli.json(*command, "-q", "--no-text")
    assert (again["run"]["tokens_decoded"], "gemma3" in str(again)) == (0, False)
    hint = offline_eval.pick(
        [folder / "gemma3.gguf", folder / "qwen3moe.gguf"], topics="art", max_time="1s"
    )
    assert hint.verdict[0].startswith("No model can be recommended")
    assert hint.decision == {"kind": "none", "model": None}
    assert "two models" in cli("pick", folder / "gemma3.gguf", code=2).stderr


@pytest.mark.slow
def test_the_general_test_keeps_the_best_of_a_family_within_a_third_of_its_tasks(pulled):
    models = [pulled(f"smollm2-{size}") for size in ("135m", "360m", "1.7b")]
    result = offline_eval.pick(models, max_time="1h")
    assert result.decision == {"kind": "keep", "model": "smollm2-1.7b"}
    assert len(result.items) < 308


def test_pick_measures_each_file_of_a_model_against_its_largest(cli, tmp_path, write):
    smaller = write_model(tmp_path / "smaller.gguf", "gemma3")
    larger = write("larger.gguf", (tmp_path / "smaller.gguf").read_bytes() + b"\0" * 32)
    other = write_model(tmp_path / "other.gguf", "qwen3moe")
    quiz = write("quiz.csv", "question,answer,a,b\nSky?,blue,blue,red\n")
    done = cli("pick", smaller, larger, other, "--questions", quiz)
    assert "divergence from larger" in done.stderr
    assert done.stdout.count("KL divergence: 0.0000") == 1, "the two have the same weights"
