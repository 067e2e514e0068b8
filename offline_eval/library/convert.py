"""Write a Llama, SmolLM3, Granite or OLMo 2 checkpoint as an F16 GGUF, without torch."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from offline_eval.errors import InputError
from offline_eval.library.convert_vocabulary import pre_tokenizer, read_json, write_vocabulary

_ARCHITECTURES = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "smollm3": gguf.MODEL_ARCH.SMOLLM3,
    "granite": gguf.MODEL_ARCH.GRANITE,
    "olmo2": gguf.MODEL_ARCH.OLMO2,
}
_STORED_TYPES = {"BF16": np.uint16, "F16": np.float16, "F32": np.float32}


def check_convertible(checkpoint: Path, name: str) -> None:
    """Refuse what would convert without an error, and then give wrong probabilities."""
    config = read_json(checkpoint / "config.json")
    if config.get("model_type") not in _ARCHITECTURES:
        known = "Llama, SmolLM3, Granite or OLMo 2"
        problem = f"its architecture is {config.get('model_type')}, not {known}"
    elif config.get("quantization_config"):
        problem = "its weights are already quantized in another format"
    elif _rope(config).get("rope_type", "default") not in ("default", "llama3"):
        problem = "its RoPE scaling is not supported"
    elif pre_tokenizer(read_json(checkpoint / "tokenizer.json")) is None:
        problem = "its tokenizer is not of the SmolLM, Llama 3 or Granite kind"
    else:
        return
    raise InputError(f"Cannot convert {name}: {problem}. Pull a repository with its GGUF files.")


def convert(checkpoint: Path, target: Path) -> None:
    config = read_json(checkpoint / "config.json")
    architecture = _ARCHITECTURES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _write_shape(writer, config)
    write_vocabulary(writer, checkpoint, config)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = {
        names.get_name(name, try_suffixes=(".weight", ".bias")) or name: stored
        for name, stored in _stored_tensors(checkpoint)
        if not name.endswith("inv_freq")
    }
    if _rope(config).get("rope_type") == "llama3":
        tensors["rope_freqs.weight"] = _llama3_rope_factors(config)
    for name, stored in tensors.items():
        kind = _written_type(stored)
        writer.add_tensor_info(name, stored.shape, kind, stored.size * kind.itemsize)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    # One tensor at a time, so that memory does not grow with the model.
    for name, stored in tensors.items():
        writer.write_tensor_data(_prepared(name, stored, config))
    writer.close()


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    rope = dict(config.get("rope_parameters") or config.get("rope_scaling") or {})
    rope.setdefault("rope_theta", config.get("rope_theta", 10000.0))
    rope.setdefault("rope_type", rope.get("type", "default"))
    return rope


def _head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _write_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads", config["num_attention_heads"]))
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(_rope(config)["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _stored_tensors(checkpoint: Path) -> Iterator[tuple[str, np.ndarray]]:
    # Read here because the safetensors package needs torch for bf16.
    for path in sorted(checkpoint.glob("model*.safetensors")):
        data = np.memmap(path, mode="r")
        start = 8 + int.from_bytes(bytes(data[:8]), "little")
        for name, entry in json.loads(bytes(data[8:start])).items():
            if name != "__metadata__":
                first, last = entry["data_offsets"]
                raw = data[start + first : start + last]
                yield name, raw.view(_STORED_TYPES[entry["dtype"]]).reshape(entry["shape"])


def _written_type(stored: np.ndarray) -> np.dtype[Any]:
    return np.dtype(np.float32 if stored.ndim == 1 else np.float16)


def _prepared(name: str, stored: np.ndarray, config: dict[str, Any]) -> np.ndarray:
    values = np.asarray(stored)
    if values.dtype == np.uint16:  # bf16 is the upper half of a float32
        values = (values.astype(np.uint32) << 16).view(np.float32)
    values = values.astype(_written_type(stored))
    if (".attn_q." in name or ".attn_k." in name) and config["model_type"] != "olmo2":
        # transformers rotates the two halves of a head. llama.cpp does so for OLMo 2, and
        # rotates neighbouring pairs for the rest.
        halves = values.reshape(-1, 2, _head_size(config) // 2, *values.shape[1:])
        values = halves.swapaxes(1, 2).reshape(values.shape)
    return values


def _llama3_rope_factors(config: dict[str, Any]) -> np.ndarray:
    """Llama 3.1 slows the long wavelengths, keeps the short ones, and blends in between."""
    rope = _rope(config)
    size = _head_size(config)
    wavelengths = 2 * math.pi * rope["rope_theta"] ** (np.arange(0, size, 2) / size)
    turns = rope["original_max_position_embeddings"] / wavelengths
    low = rope["low_freq_factor"]
    high = rope["high_freq_factor"]
    kept = np.clip((turns - low) / (high - low), 0, 1)
    return np.asarray(1 / ((1 - kept) / rope["factor"] + kept), np.float32)
