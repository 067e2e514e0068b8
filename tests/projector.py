"""A tiny audio projector of Ultravox's kind, with random weights, that mtmd really runs."""

import gguf
import numpy as np

MELS, WIDTH = 80, 32
# A 30-second window has 1,500 frames, so it takes 10 positions.
STACK = 150


def write_projector(path, model_width, seed=0):
    writer = gguf.GGUFWriter(path, "clip")
    writer.add_bool("clip.has_audio_encoder", True)
    writer.add_string("clip.projector_type", "ultravox")
    writer.add_float32("clip.audio.attention.layer_norm_epsilon", 1e-5)
    for key, value in {
        "embedding_length": WIDTH,
        "feed_forward_length": 2 * WIDTH,
        "block_count": 1,
        "attention.head_count": 1,
        "projection_dim": model_width,
        "num_mel_bins": MELS,
        "projector.stack_factor": STACK,
    }.items():
        writer.add_uint32(f"clip.audio.{key}", value)
    shapes = {
        "a.conv1d.1.weight": (WIDTH, MELS, 3),
        "a.conv1d.2.weight": (WIDTH, WIDTH, 3),
        **{f"a.conv1d.{layer}.bias": (WIDTH, 1) for layer in (1, 2)},
        "a.position_embd.weight": (1500, WIDTH),
        **{f"a.blk.0.attn_{part}.weight": (WIDTH, WIDTH) for part in ("q", "k", "v", "out")},
        **{f"a.blk.0.attn_{part}.bias": (WIDTH,) for part in ("q", "v", "out")},
        **{f"a.blk.0.ln{n}.{part}": (WIDTH,) for n in (1, 2) for part in ("weight", "bias")},
        "a.blk.0.ffn_up.weight": (2 * WIDTH, WIDTH),
        "a.blk.0.ffn_down.weight": (WIDTH, 2 * WIDTH),
        "mm.a.norm_pre.weight": (WIDTH * STACK,),
        "mm.a.mlp.1.weight": (2 * WIDTH, WIDTH * STACK),
        "mm.a.norm_mid.weight": (WIDTH,),
        "mm.a.mlp.2.weight": (model_width, WIDTH),
    }
    generator = np.random.default_rng(seed)
    for name, shape in shapes.items():
        kind = np.float16 if len(shape) == 3 else np.float32
        writer.add_tensor(name, generator.normal(0, 0.2, shape).astype(kind))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
