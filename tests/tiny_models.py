"""Tiny models with random weights, one for each way in which architectures keep their past."""

import itertools
import string
from unittest import mock

import gguf
import numpy as np

from offline_eval.worker import Worker

ARCHITECTURES = (
    "gemma3",
    "lfm2",
    "mamba",
    "qwen3moe",
)  # sliding window, hybrid, recurrent, experts
WIDTH, HEAD, LAYERS = 64, 32, 2
TEMPLATE = "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}<s>assistant\n"
_SETTINGS = {
    "gemma3": {"attention.sliding_window": 16, "attention.sliding_window_pattern": 2},
    "lfm2": {"attention.head_count_kv": [0, 1], "shortconv.l_cache": 3},
    "mamba": {
        "attention.head_count": 0,
        "attention.head_count_kv": 0,
        "ssm.conv_kernel": 4,
        "ssm.time_step_rank": 8,
    },
    "jamba": {"attention.head_count_kv": [0, 1], "ssm.conv_kernel": 4, "ssm.time_step_rank": 8},
    "qwen3": {},
    "qwen3moe": {"expert_count": 4, "expert_used_count": 2, "expert_feed_forward_length": WIDTH},
}


def write_model(path, architecture, thinks=None, words=0, state=(2 * WIDTH, 16)):
    """`thinks` is "once" for a model that opens a block and can be led past it, or "always"."""
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_file_type(gguf.LlamaFileType.ALL_F32)
    tokens = _write_vocabulary(writer, words, bool(thinks))
    settings = {
        "context_length": 2048,
        "embedding_length": WIDTH,
        "block_count": LAYERS,
        "feed_forward_length": WIDTH,
        "attention.head_count": WIDTH // HEAD,
        "attention.head_count_kv": 1,
        "attention.key_length": HEAD,
        "attention.value_length": HEAD,
        **_SETTINGS[architecture],
    }
    if "amba" in architecture:
        settings |= {"ssm.inner_size": state[0], "ssm.state_size": state[1]}
    for key, value in settings.items():
        (writer.add_array if isinstance(value, list) else writer.add_uint32)(
            f"{architecture}.{key}", value
        )
    writer.add_layer_norm_rms_eps(1e-6)
    generator = np.random.default_rng(0)
    embedding, output = generator.normal(0, 1, (2, len(tokens), WIDTH))
    # The first channel is large in every token, so the output's first column acts as a bias.
    embedding[:, 0], output = 8, output * 0.15
    output[:, 0] = [2.0 if token in string.digits + "ABC" else 0 for token in tokens]
    if thinks:
        output[tokens.index("<think>"), 0] = 30
    if thinks == "once":  # the second channel marks the blank line after a closed block
        embedding[tokens.index("\n\n"), :2] = 0, 8
        output[:, 1] = [2.0 if token in string.digits + "ABC" else 0 for token in tokens]
        output[tokens.index("<think>"), 1] = -30
    last_norm = "token_embd_norm" if architecture == "lfm2" else "output_norm"
    tensors = {
        "token_embd.weight": embedding,
        "output.weight": output,
        f"{last_norm}.weight": np.ones(WIDTH),
    }
    for layer in range(LAYERS):
        for name, shape in _layer_shapes(architecture, layer, *state).items():
            values = generator.normal(0, shape[-1] ** -0.5 * (0.05 if thinks else 1), shape)
            values = (
                np.ones(shape) if "norm" in name else -abs(values) if name == "ssm_a" else values
            )
            suffix = (
                ""
                if "." in name.removeprefix("shortconv.") or name in ("ssm_a", "ssm_d")
                else ".weight"
            )
            tensors[f"blk.{layer}.{name}{suffix}"] = values
    for name, values in tensors.items():
        writer.add_tensor(name, values.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _write_vocabulary(writer, words, thinking):
    """SentencePiece, with a token for each letter and each byte."""
    controls = ["<s>", "</s>", *(["<think>", "</think>"] if thinking else [])]
    fillers = ("".join(each) for each in itertools.product("qxzjkwvy", repeat=7))
    plain = [
        "▁",
        "\n",
        "\n\n",
        *string.ascii_letters,
        *string.digits,
        *itertools.islice(fillers, words),
    ]
    kinds = {
        gguf.TokenType.UNKNOWN: ["<unk>"],
        gguf.TokenType.CONTROL: controls,
        gguf.TokenType.BYTE: [f"<0x{byte:02X}>" for byte in range(256)],
        gguf.TokenType.NORMAL: plain,
    }
    tokens = [token for own in kinds.values() for token in own]
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types([kind for kind, own in kinds.items() for _ in own])
    writer.add_chat_template(TEMPLATE)
    return tokens


def _layer_shapes(architecture, layer, inner, state):
    square, vector = (WIDTH, WIDTH), (WIDTH,)
    if architecture == "jamba":
        shapes = _layer_shapes("mamba" if layer == 0 else "", layer, inner, state)
        norms = (
            {"ssm_dt_norm": (8,), "ssm_b_norm": (state,), "ssm_c_norm": (state,)}
            if layer == 0
            else {}
        )
        both = _layer_shapes("", layer, inner, state)
        shapes |= norms | {name: shape for name, shape in both.items() if name.startswith("ffn")}
        return {
            name: shape for name, shape in shapes.items() if not name.endswith(("q_norm", "k_norm"))
        }
    if architecture == "mamba":
        return {
            "attn_norm": vector,
            "ssm_in": (2 * inner, WIDTH),
            "ssm_conv1d": (inner, 4),
            "ssm_conv1d.bias": (inner,),
            "ssm_x": (8 + 2 * state, inner),
            "ssm_dt": (inner, 8),
            "ssm_dt.bias": (inner,),
            "ssm_a": (inner, state),
            "ssm_d": (inner,),
            "ssm_out": (WIDTH, inner),
        }
    shapes = {"attn_norm": vector, "ffn_norm": vector}
    if architecture == "lfm2" and layer == 0:
        shapes |= {
            "shortconv.conv": (WIDTH, 3),
            "shortconv.in_proj": (3 * WIDTH, WIDTH),
            "shortconv.out_proj": square,
        }
    else:
        shapes |= {
            "attn_q": square,
            "attn_output": square,
            "attn_k": (HEAD, WIDTH),
            "attn_v": (HEAD, WIDTH),
        }
        shapes |= {"attn_q_norm": (HEAD,), "attn_k_norm": (HEAD,)}
    if architecture == "gemma3":
        shapes |= {"post_attention_norm": vector, "post_ffw_norm": vector}
    if architecture == "qwen3moe":
        experts = {f"ffn_{part}_exps": (4, *square) for part in ("gate", "up", "down")}
        return shapes | experts | {"ffn_gate_inp": (4, WIDTH)}
    return shapes | {f"ffn_{part}": square for part in ("gate", "up", "down")}


def write_k_quant(path):
    """Six layers of Q4_K, which takes rows of 256 weights."""
    with mock.patch.multiple(__name__, WIDTH=256, LAYERS=6):
        full = write_model(path.with_suffix(".f32"), "qwen3")
    with Worker("offline_eval.library.quantizer:Quantizer") as worker:
        worker.call("quantize", full, path, "Q4_K_S")
    return path
