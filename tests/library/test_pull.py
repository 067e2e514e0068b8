import hashlib
import json
import re

import numpy as np
import pytest

from offline_eval.engine.executors.local import LocalExecutor
from offline_eval.engine.journal import Journal
from offline_eval.engine.model import GgufModel
from offline_eval.engine.process import ModelProcess
from offline_eval.engine.settings import EngineSettings
from offline_eval.library.catalog import catalog_entry
from offline_eval.library.find import chat_model, pulled_projector
from offline_eval.library.quantize import quantize
from offline_eval.values.request import Generate, Weigh, ask
from tests.gguf_files import CHAT, write_gguf
from tests.peer import chat_tokens, checkpoint_of, continuation_probabilities
from tests.projector import write_projector

CARD = b"---\nlicense: mit\n---\n"


def test_a_gguf_is_pulled_with_its_revision_hash_and_licence(cli, mock_hub, tmp_path):
    weights = write_gguf(tmp_path / "a.gguf", CHAT).read_bytes()
    mock_hub["org/toy"] = {"README.md": CARD, "Toy-Q4_0.gguf": weights, "Toy-Q8_0.gguf": b"other"}
    cli("models", "pull", "org/toy")
    (row,) = cli.json("models", "list")
    assert (row["name"], row["quantization"], row["licence"]) == ("toy-q4_0", "Q4_0", "mit")
    assert row["sha256"]["Toy-Q4_0.gguf"] == hashlib.sha256(weights).hexdigest()
    assert len(row["revision"]) == 40
    assert chat_model("org/toy").sha256 == hashlib.sha256(weights).hexdigest()
    assert "toy-q4_0" in cli("models", "list").stdout


def test_all_parts_of_a_split_gguf_are_pulled(cli, mock_hub, tmp_path):
    part = write_gguf(tmp_path / "a.gguf", CHAT).read_bytes()
    mock_hub["org/big"] = {f"Q4_0/big-Q4_0-0000{n}-of-00002.gguf": part for n in (1, 2)}
    cli("models", "pull", "org/big")
    assert chat_model("big-q4_0").size == 2 * len(part)


def test_a_damaged_download_leaves_no_half_model(cli, mock_hub, tmp_path, home):
    mock_hub["org/toy"] = {"toy.gguf": write_gguf(tmp_path / "a.gguf", CHAT).read_bytes()[:-40]}
    assert "truncated" in cli("models", "pull", "org/toy", code=2).stderr
    assert list((home / "models").iterdir()) == []


def test_what_cannot_be_pulled_is_explained(cli, mock_hub):
    mock_hub["org/many"] = {"a-Q5_0.gguf": b"", "a-Q6_K.gguf": b""}
    config = json.dumps({"model_type": "mamba"}).encode()
    mock_hub["org/mamba"] = {
        "config.json": config,
        "tokenizer.json": b"{}",
        "model.safetensors": b"x",
    }
    assert "--file: a-Q5_0.gguf, a-Q6_K.gguf" in cli("models", "pull", "org/many", code=2).stderr
    assert "architecture is mamba" in cli("models", "pull", "org/mamba", code=2).stderr
    assert re.search(
        "no model org/none.*hf auth login", cli("models", "pull", "org/none", code=2).stderr
    )
    assert "not in the catalog" in cli("models", "pull", "smol", code=2).stderr


def test_a_model_that_is_here_needs_no_request(cli, mock_hub, small):
    assert "ready" in cli("models", "pull", small).stderr  # the mock Hub would answer 404


@pytest.fixture
def llama3_checkpoint(small, tmp_path):
    """Random weights in two shards, with an own output layer and Llama 3.1's RoPE scaling."""
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    rope = {"rope_type": "llama3", "rope_theta": 10000.0, "factor": 8.0, "low_freq_factor": 1.0}
    rope |= {"high_freq_factor": 4.0, "original_max_position_embeddings": 32}
    shape = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    config = LlamaConfig(
        vocab_size=49152, **shape, **heads, rope_parameters=rope, initializer_range=0.2
    )
    torch.manual_seed(0)
    folder = tmp_path / "checkpoint"
    LlamaForCausalLM(config).to(torch.bfloat16).save_pretrained(folder, max_shard_size="7MB")
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (folder / name).write_bytes((checkpoint_of(small) / name).read_bytes())
    return folder


def test_a_checkpoint_converts_faithfully_and_quantizes_again(cli, mock_hub, llama3_checkpoint):
    mock_hub["org/tiny"] = {path.name: path.read_bytes() for path in llama3_checkpoint.iterdir()}
    cli("models", "pull", "org/tiny")
    mock_hub.clear()
    cli("models", "quantize", "tiny", "f16")
    cli("models", "quantize", chat_model("tiny-f16").path, "Q8_0")
    names = ("tiny", "tiny-f16", "tiny-q8_0")
    assert [chat_model(name).quantization for name in names] == ["Q4_0", "F16", "Q8_0"]
    question = ("Count the days from one harvest to the next. " * 5, "", ("A", "The", "No"))
    model = GgufModel(
        ModelProcess(chat_model("tiny-f16"), EngineSettings()), Journal(None), LocalExecutor()
    )
    ours = model.weigh([Weigh(ask(question[0]), question[2])], "")
    model.close()
    expected = continuation_probabilities(llama3_checkpoint, [question])
    assert np.log(ours) == pytest.approx(np.log(expected), abs=0.05)


def test_a_quantized_file_is_not_quantized_twice(cli, tmp_path):
    path = write_gguf(tmp_path / "toy.gguf", CHAT)
    assert "already quantized" in cli("models", "quantize", path, "Q8_0", code=2).stderr
    assert "Q4_K_M" in cli("models", "quantize", path, "Q9", code=2).stderr


def test_a_catalog_models_projector_is_pulled_with_it(cli, mock_hub, tmp_path):
    entry = catalog_entry("gemma-4-e4b")
    projector = write_projector(tmp_path / "p.gguf", 8).read_bytes()
    mock_hub[entry.repository] = {
        entry.file: write_gguf(tmp_path / "m.gguf", CHAT).read_bytes(),
        "gemma-4-E4B-it-mmproj.gguf": projector,
    }
    cli("models", "pull", entry.name)
    model = chat_model(entry.name)
    assert model.path.name == entry.file
    assert pulled_projector(model).read_bytes() == projector


def test_names_as_other_tools_write_them_and_removal(cli, mock_hub, tmp_path, home):
    weights = write_gguf(tmp_path / "a.gguf", CHAT).read_bytes()
    others = dict.fromkeys(["mtp-t-Q4_0.gguf", "eagle3-t-Q8_0.gguf", "t-imatrix.gguf"], b"no model")
    files = {"t-Q4_K_M.gguf": weights, "t-Q8_0.gguf": weights, "mmproj-f16.gguf": weights}
    mock_hub["org/t"] = others | files
    assert "Taking t-Q4_K_M.gguf" in cli("models", "pull", "org/t").stderr
    cli("models", "pull", "hf.co/org/t:q8_0", "--projector")
    assert pulled_projector(chat_model("t-q8_0")).name == "mmproj-f16.gguf"
    assert "t-q4_k_m and t-q8_0" in cli("models", "remove", "t-q8_0", "../..", code=2).stderr
    cli("models", "remove", "t-q8_0")
    assert [path.name for path in (home / "models").iterdir()] == ["t-q4_k_m"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["granite-3.3-2b", "olmo-2-1b"])
def test_other_families_convert_faithfully(pulled, name):
    pulled(name)
    checkpoint, texts = (
        checkpoint_of(name),
        ["In 2024,  1234 cats\n\n\tsat. It's 雪 <b>", "Grüße: 3.50 €"],
    )
    quantize(name, "F16")
    model = GgufModel(
        ModelProcess(chat_model(f"{name}-f16"), EngineSettings()), Journal(None), LocalExecutor()
    )
    jobs = model.process.tokenize([Generate(ask(text), 1) for text in texts])
    assert [list(job.prompt) for job in jobs] == chat_tokens(checkpoint, texts)
    questions = [
        ("What is the capital of France?", "The capital is", (" Paris", " the")),
        ("Name a colour.", "", ("One", "Blue")),
    ]
    ours = model.weigh([Weigh(ask(text), own, start) for text, start, own in questions], "")
    model.close()
    assert np.log(ours) == pytest.approx(
        np.log(continuation_probabilities(checkpoint, questions)), abs=0.1
    )
