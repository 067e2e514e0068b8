import hashlib
import json
import os

import pytest

from offline_eval import InputError
from offline_eval.library.find import chat_model, find, installed
from tests.gguf_files import CHAT, write_gguf


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    """A user's home, laid out as the Hugging Face client, LM Studio and Ollama lay it out."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "OLLAMA_MODELS"):
        monkeypatch.delenv(name, raising=False)
    repository = tmp_path / ".cache/huggingface/hub/models--acme--Owl-GGUF"
    blob = write_gguf(repository / "blobs/abc", CHAT)
    parts = [f"Q8/Owl-Q8_0-0000{part}-of-00002.gguf" for part in (1, 2)]
    for name in ["Owl-Q4_0.gguf", "mmproj-F16.gguf", "Gone.gguf", *parts]:
        for commit in ("new", "old"):
            link = repository / "snapshots" / commit / name
            link.parent.mkdir(parents=True, exist_ok=True)
            target = blob.with_name("unfinished") if name == "Gone.gguf" else blob
            link.symlink_to(os.path.relpath(target, link.parent))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("new")
    write_gguf(tmp_path / ".lmstudio/models/bart/Owl-GGUF/Owl-Q4_0.gguf", CHAT)
    write_gguf(tmp_path / ".cache/lm-studio/models/bart/Wren-GGUF/Wren.gguf", CHAT)
    digest = hashlib.sha256(blob.read_bytes()).hexdigest()
    ollama = tmp_path / ".ollama/models"
    write_gguf(ollama / f"blobs/sha256-{digest}", CHAT)
    layers = [
        {"mediaType": f"application/vnd.ollama.image.{kind}", "digest": f"sha256:{own}"}
        for kind, own in (("template", "0" * 64), ("model", digest))
    ]
    for tag in (
        "library/lark/latest",
        "library/lark/1b",
        "library/tern/1b",
        "ann/kite/q4",
        "ann/bad/1",
    ):
        manifest = ollama / "manifests/registry.ollama.ai" / tag
        manifest.parent.mkdir(parents=True, exist_ok=True)
        manifest.write_text("{" if "bad" in tag else json.dumps({"layers": layers}))
    return tmp_path


def snapshot(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def test_every_listed_name_works_and_nothing_is_changed(laptop, cli):
    before = snapshot(laptop)
    listed = {row["name"]: row["source"] for row in cli.json("models", "list")}
    assert listed == {
        "huggingface/acme/Owl-GGUF/Owl-Q4_0": "huggingface",
        "Owl-Q8_0": "huggingface",
        "lmstudio/bart/Owl-GGUF/Owl-Q4_0": "lmstudio",
        "Wren": "lmstudio",
        **dict.fromkeys(["lark:latest", "lark:1b", "tern:1b", "ann/kite:q4"], "ollama"),
    }
    assert [chat_model(name).name for name in listed] == list(listed)
    assert "/new/" in str(chat_model("owl-q8_0").path)
    assert snapshot(laptop) == before


def test_ollamas_names_need_no_tag(laptop):
    assert [find(name, "gguf").name for name in ("lark", "tern")] == ["lark:latest", "tern:1b"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Owl-Q4_0", "huggingface/acme/Owl-GGUF/Owl-Q4_0 .* lmstudio/bart/Owl-GGUF/Owl-Q4_0"),
        ("acme/Owl-GGUF", "could mean any of these"),
        ("wrenn", "Did you mean Wren"),
    ],
)
def test_an_ambiguous_or_mistyped_name_gets_the_candidates(laptop, name, message):
    with pytest.raises(InputError, match=message):
        find(name, "gguf")


def test_the_tools_own_variables_move_their_folders(laptop, monkeypatch):
    for variable, folder in (
        ("HF_HOME", ".cache/huggingface"),
        ("OLLAMA_MODELS", ".ollama/models"),
    ):
        monkeypatch.setenv(variable, str((laptop / folder).rename(laptop / variable)))
    assert {each.source for each in installed()} == {"huggingface", "lmstudio", "ollama"}


def test_a_blob_that_llama_cpp_cannot_load_is_explained(laptop, cli):
    assert "only in Ollama" in cli("dispersion", "-m", "lark", "--topic", "art", code=2).stderr


def test_folders_that_were_moved_and_ollamas_service(laptop, tmp_path, monkeypatch):
    before = {each.name for each in installed()}
    (tmp_path / ".ollama/models").rename(tmp_path / "service")
    (tmp_path / ".lmstudio").rename(tmp_path / "studio")
    (tmp_path / ".cache/huggingface/hub").rename(tmp_path / "hub")
    assert {each.name for each in installed()} == {"Wren"}
    monkeypatch.setattr("offline_eval.library.discover._OLLAMA_SERVICE", tmp_path / "service")
    (tmp_path / ".lmstudio-home-pointer").write_text(f"{tmp_path / 'studio'}\n")
    monkeypatch.setenv("LLAMA_CACHE", str(tmp_path / "hub"))
    assert {each.name for each in installed()} == before
