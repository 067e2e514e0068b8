"""Tiny GGUF files with a chosen header, written by the gguf package."""

import gguf
import numpy as np

BASE = {"general.file_type": 2, "llama.context_length": 512, "tokenizer.ggml.model": "gpt2"}
CHAT = BASE | {"tokenizer.chat_template": "{{ messages[0].content }}"}


def write_gguf(path, metadata, architecture="llama"):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(path, architecture)
    for key, value in metadata.items():
        writer.add_key_value(key, value, gguf.GGUFValueType.get_type(value))
    writer.add_token_list(["a", "b"])
    writer.add_tensor("weight", np.zeros((4, 32), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
