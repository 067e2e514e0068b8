"""llama.cpp's quantizer, run in a worker so that Ctrl-C can stop it."""

import ctypes
import os
from pathlib import Path

import llama_cpp

from offline_eval.errors import RunError

_PLAIN_NAME = "quantized.part"


class Quantizer:
    def quantize(self, source: Path, target: Path, quantization: str) -> None:
        parameters = llama_cpp.llama_model_quantize_default_params()
        parameters.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantization}")
        # llama.cpp writes through the system's legacy encoding on Windows, so it gets a plain name.
        os.chdir(target.parent)
        if llama_cpp.llama_model_quantize(
            bytes(source), _PLAIN_NAME.encode(), ctypes.byref(parameters)
        ):
            raise RunError(
                f"llama.cpp could not quantize {source} to {quantization}. "
                "Check that the disk has room, or try another quantization."
            )
        Path(_PLAIN_NAME).rename(target)
