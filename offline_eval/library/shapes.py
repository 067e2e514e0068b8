"""What a GGUF header says about the memory that a model needs beside its weights."""

from typing import Any


def memory_facts(metadata: dict[str, Any], architecture: str) -> dict[str, int]:
    def value(key: str) -> int:
        given = metadata.get(f"{architecture}.{key}", 0)
        return int(max(given, default=0) if isinstance(given, list) else given)

    layers, width, heads = map(value, ("block_count", "embedding_length", "attention.head_count"))
    kv_heads = metadata.get(f"{architecture}.attention.head_count_kv", heads)
    if not isinstance(kv_heads, list):
        every = value("full_attention_interval") or 1
        kv_heads = [0 if (layer + 1) % every else kv_heads for layer in range(min(layers, 1000))]
    head_size = value("attention.key_length") or width // (heads or 1)
    attending = kv_heads[: layers - value("attention.shared_kv_layers")]
    inner = value("ssm.inner_size")
    state = value("ssm.state_size")
    floats = state * inner
    floats += max(0, value("ssm.conv_kernel") - 1) * (inner + 2 * value("ssm.group_count") * state)
    floats += max(0, value("shortconv.l_cache") - 1) * width + value("wkv.head_size") * width
    floats += heads * value("kda.head_dim") ** 2
    experts = value("expert_used_count") * value("expert_feed_forward_length")
    return {
        # 16-bit keys and values, and 32-bit states. Falcon-H1 has both in every layer.
        "cell_bytes": 4 * sum(attending) * head_size,
        "state_bytes": 4 * floats * (kv_heads.count(0) or layers),
        "shared_layers": value("attention.shared_kv_layers"),
        "vocabulary": metadata.get("tokenizer.ggml.tokens", 0),
        "feed_forward": max(value("feed_forward_length"), experts, inner),
    }
