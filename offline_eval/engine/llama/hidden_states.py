"""Copy chosen layers' outputs while llama.cpp decodes, and stop it after the last of them."""

import ctypes

import llama_cpp
import numpy as np

from offline_eval.engine.llama.startup import ggml
from offline_eval.errors import InputError

_tensor_name = ggml("ggml_get_name", ctypes.c_char_p, ctypes.c_void_p)
_tensor_bytes = ggml("ggml_nbytes", ctypes.c_size_t, ctypes.c_void_p)
_copy_tensor = ggml("ggml_backend_tensor_get", None, *[ctypes.c_void_p] * 2, *[ctypes.c_size_t] * 2)


class LayerOutputs:
    """`callback` is for llama.cpp's `cb_eval`. The early stop saves time on a CPU only."""

    def __init__(self, layers: tuple[int, ...]) -> None:
        self._copies: dict[bytes, list[np.ndarray]] = {b"l_out-%d" % each: [] for each in layers}
        self._last = b"l_out-%d" % max(layers)
        self.callback = llama_cpp.ggml_backend_sched_eval_callback(self._on_tensor)

    def take(self, tokens: int, width: int) -> np.ndarray:
        """The last call's states, as tokens by layers by width."""
        flat = [np.concatenate(parts or [np.empty(0)]) for parts in self._copies.values()]
        for parts in self._copies.values():
            parts.clear()
        if any(layer.size != tokens * width for layer in flat):
            raise InputError(
                "llama.cpp does not give this model's hidden states at that layer. "
                "Fit a head on an earlier layer, or on another model."
            )
        return np.stack([layer.reshape(tokens, width) for layer in flat], axis=1)

    def _on_tensor(self, tensor: int, asking: bool, _: object) -> bool:
        name = _tensor_name(tensor)
        if asking:
            return name in self._copies
        values = np.empty(_tensor_bytes(tensor) // 4, np.float32)
        _copy_tensor(tensor, values.ctypes.data, 0, values.nbytes)
        self._copies[name].append(values)
        return bool(name != self._last)
