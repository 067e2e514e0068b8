import dataclasses
from pathlib import Path

import offline_eval
from offline_eval.engine.settings import EngineSettings
from offline_eval.judge.features import feature_count
from offline_eval.library.find import chat_model
from offline_eval.library.heads import read_head, write_head
from tests.conftest import ROOT


def test_a_dry_run_counts_the_tokens_of_the_real_one_and_saves_nothing(cli, small, examples, write):
    texts = ["-s", examples / "source.de", "-t", examples / "hasty.en", "--prompt", "stars"]
    command, earlier = ["gemba", "-m", small, "-l", "de-en", *texts], write("r.json", "")
    cli(*command, "--segments", "1-1", "-o", earlier)
    saved = earlier.read_text()
    (row,) = cli.json(*command, "--dry-run", "-o", earlier)["summary"]
    assert (row["requests"], row["in_journal"], earlier.read_text()) == (4, 0.25, saved)
    assert row["memory"] > chat_model(small).size
    decoded = cli.json(*command)["run"]["tokens_decoded"]
    assert row["prompt_tokens"] <= decoded <= row["prompt_tokens"] + row["reply_tokens"]
    assert "100%" in cli(*command, "--dry-run").stdout


def test_a_dry_run_counts_later_rounds_but_no_retries(small, write, monkeypatch):
    monkeypatch.setattr("offline_eval.engine.process.ModelProcess.rates", lambda *_: (100, 10))
    data = write("q.csv", "question,answer\nSky?,blue\nGrass?,green\n")
    options = {"judge": small, "grader": "plain", "calibration": "stated", "dry_run": True}
    steps = set()
    options["progress"] = lambda step, *_: steps.add(step)
    judge, model = offline_eval.qa(data, small, **options).summary
    assert steps == {"smollm2-135m: planning"}
    assert (judge["requests"], model["requests"]) == (2, 4)
    assert model["seconds"] == round(model["prompt_tokens"] / 100 + model["reply_tokens"] / 10, 1)
    paper = {"languages": "de-en", "prompt": "classes", "scoring": "paper", "dry_run": True}
    assert offline_eval.gemba(small, ["Ja"], ["Yes"], **paper).summary[0]["requests"] == 1


def test_a_gpu_build_gets_wider_batches_and_its_own_signature(small, monkeypatch):
    monkeypatch.setattr("offline_eval.engine.settings.gpu_backend", lambda: "cuda")
    gpu, cpu, model = EngineSettings(), EngineSettings(gpu_layers=0), chat_model(small)
    assert (gpu.signature()["gpu"], "gpu" in cpu.signature()) == ("cuda", False)
    assert gpu.limits(model).prompt_tokens > cpu.limits(model).prompt_tokens


def test_a_dry_run_counts_the_tokens_of_a_head_that_marks_errors(small, tmp_path):
    model = chat_model(small)
    shipped = read_head(Path("smollm3-3b-noref"))
    directions = len(shipped.marker.directions) // (2 * 2048)
    head = dataclasses.replace(
        shipped,
        sha256=model.sha256,
        weights=bytes(4 * feature_count(shipped.layers, model)),
        marker=dataclasses.replace(shipped.marker, directions=bytes(directions * 2 * model.width)),
    )
    write_head(head, tmp_path / "h.head")
    project = ROOT / "offline_eval/examples/recipes.de.po"
    planned = offline_eval.triage(project, small, head=tmp_path / "h.head", dry_run=True)
    done = offline_eval.triage(project, small, head=tmp_path / "h.head")
    assert planned.summary[0]["prompt_tokens"] == done.run["tokens_decoded"]
