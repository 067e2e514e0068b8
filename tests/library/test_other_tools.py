"""What Ollama and LM Studio store beside their weights."""

import json

import pytest

import offline_eval
from offline_eval.engine.process import ModelProcess
from offline_eval.library.discover import discover
from offline_eval.library.find import chat_model

QUESTIONS = [{"question": "Sky?", "answer": "blue", "options": ["blue", "red"]}]


@pytest.fixture
def pirate(small, write, tmp_path, monkeypatch):
    """Two of Ollama's models that share one file. One has a system prompt."""
    write("ollama/blobs/sha256-b", "Talk like a pirate.\n")
    (tmp_path / "ollama/blobs/sha256-a").symlink_to(chat_model(small).path)
    layers = [
        {"mediaType": f"application/vnd.ollama.image.{kind}", "digest": f"sha256:{digest}"}
        for kind, digest in (("model", "a"), ("system", "b"))
    ]
    for name, count in (("pirate", 2), ("plain", 1)):
        manifest = f"ollama/manifests/registry.ollama.ai/library/{name}/latest"
        write(manifest, json.dumps({"layers": layers[:count]}))
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "ollama"))
    return "pirate:latest"


def test_a_model_under_test_has_its_system_prompt_and_a_judge_does_not(pirate, write, monkeypatch):
    sent = set()
    tokenize = ModelProcess.tokenize

    def watch(process, requests):
        sent.update(
            (type(r).__name__, r.messages[0].content) for r in requests if len(r.messages) > 1
        )
        return tokenize(process, requests)

    monkeypatch.setattr(ModelProcess, "tokenize", watch)
    asked = {"judge": pirate, "grader": "plain", "max_tokens": 2}
    result = offline_eval.qa(QUESTIONS, pirate, **asked)
    assert sent == {("Generate", "Talk like a pirate.")}
    assert "Talk like a pirate." in result.run["prompts"].values()
    assert result.settings["models"][0]["system"] in result.signature
    sent.clear()
    own = offline_eval.qa(QUESTIONS, pirate, system=write("system.txt", "Be brief."), **asked)
    assert sent == {("Generate", "Be brief.")}
    assert "system" not in own.settings["models"][0]


def test_one_file_with_two_system_prompts_is_two_models(pirate, write):
    quiz = write("quiz.jsonl", json.dumps(QUESTIONS[0]))
    result = offline_eval.pick([pirate, "plain:latest"], questions=quiz)
    assert [(row["model"], len(row["figures"])) for row in result.summary] == [
        (pirate, 1),
        ("plain:latest", 1),
    ]


def test_lm_studios_download_folder_is_searched(write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    weights = write("disk/org/repo/moved.gguf", "GGUF")
    write(".lmstudio/settings.json", json.dumps({"downloadsFolder": str(tmp_path / "disk")}))
    assert [each.path for each in discover() if each.source == "lmstudio"] == [weights]
