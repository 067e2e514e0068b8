import json
import os

import pytest

from offline_eval import InputError
from offline_eval.library.find import chat_model, find
from tests.gguf_files import BASE, CHAT, write_gguf


@pytest.mark.parametrize(
    "name", ["smollm2-135m", "SmolLM2-135M-Q4_0", "HuggingFaceTB/SmolLM2-135M-Instruct"]
)
def test_a_model_goes_by_its_short_name_or_its_hub_name(small, name):
    info = chat_model(name)
    assert (info.name, info.quantization, info.context_length) == (small, "Q4_0", 8192)


def test_a_loose_file_in_the_models_folder_is_found(home):
    path = write_gguf(home / "models" / "Mine.gguf", CHAT)
    assert chat_model("mine").path == path


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("smollm3-3b", "offline-eval models pull smollm3-3b"),
        ("smolm2-135m", "Did you mean smollm2-135m"),
        ("missing.gguf", "neither a file nor"),
        (".", "is a folder"),
    ],
)
def test_a_missing_model_names_the_way_out(name, message):
    with pytest.raises(InputError, match=message):
        chat_model(name)


def test_an_encoder_is_no_chat_model_and_a_mistyped_folder_is_no_hub_name(pulled):
    with pytest.raises(InputError, match="kind encoder"):
        chat_model(pulled("minilm"))
    with pytest.raises(InputError, match="neither a file nor"):
        find("my/encodr", "encoder")


@pytest.mark.parametrize(
    ("architecture", "metadata", "message"),
    [
        ("llama", BASE, "no chat template.*raw=True"),
        ("clip", {}, "projector"),
        ("bert", CHAT | {"bert.attention.causal": False}, "encoder"),
        ("llada", CHAT, "diffusion"),
    ],
)
def test_files_that_are_no_chat_model_are_refused(tmp_path, architecture, metadata, message):
    with pytest.raises(InputError, match=message):
        chat_model(write_gguf(tmp_path / "x.gguf", metadata, architecture))


def test_raw_mode_takes_a_base_model_and_hybrids_are_recognised(tmp_path):
    path = write_gguf(tmp_path / "x.gguf", BASE | {"llama.ssm.state_size": 16})
    assert chat_model(path, raw=True).recurrent


def test_a_file_cut_anywhere_is_refused(tmp_path, write):
    whole = write_gguf(tmp_path / "x.gguf", CHAT).read_bytes()
    for length in range(0, len(whole), 7):
        with pytest.raises(InputError, match=r"truncated|not a GGUF"):
            chat_model(write("cut.gguf", whole[:length]))


def test_the_hash_covers_every_part_and_notices_a_change_in_place(tmp_path):
    first, second = (write_gguf(tmp_path / f"m-0000{n}-of-00002.gguf", CHAT) for n in (1, 2))
    before, status = chat_model(second), second.stat()
    assert (before.name, before.path) == ("m", first)
    second.write_bytes(second.read_bytes()[:-1] + b"\1")
    os.utime(second, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert chat_model(first).sha256 != before.sha256
    second.unlink()
    with pytest.raises(InputError, match=r"00002-of-00002\.gguf is missing"):
        chat_model(first)


def test_a_record_of_a_later_format_is_named_and_hides_no_other_model(home, small):
    (home / "models" / "new").mkdir(parents=True)
    (home / "models" / "new" / "record.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="later offline-eval"):
        chat_model("new")
    assert chat_model(small).name == small
