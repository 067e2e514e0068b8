"""Give clips to an audio model, through llama.cpp's mtmd library."""

import contextlib
import ctypes
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import llama_cpp
from llama_cpp import mtmd_cpp

from offline_eval.engine.llama.backend import STEP_TOKENS
from offline_eval.engine.llama.startup import configure, keep_errors, reason
from offline_eval.errors import InputError, RunError
from offline_eval.values.request import Clip


class AudioProjector:
    """A projector. mtmd gives a clip longer than its window to the model in several chunks."""

    def __init__(self, path: Path, model: Any, threads: int, use_gpu: bool) -> None:
        mtmd_cpp.mtmd_helper_log_set(keep_errors, ctypes.c_void_p(0))
        parameters = configure(
            mtmd_cpp.mtmd_context_params_default(),
            use_gpu=use_gpu,
            n_threads=threads,
            print_timings=False,
            warmup=False,
        )
        self._projector: Any = mtmd_cpp.mtmd_init_from_file(bytes(path), model, parameters)
        if not self._projector or not mtmd_cpp.mtmd_support_audio(self._projector):
            raise InputError(
                f"llama.cpp cannot hear through {path}: {reason()}. "
                "Give the mmproj file that was published with this model."
            )
        self._lengths: dict[Clip, int] = {}

    def positions(self, clip: Clip) -> int:
        if clip not in self._lengths:
            with self._chunks(clip) as chunks:
                self._lengths[clip] = mtmd_cpp.mtmd_helper_get_n_pos(chunks)
        return self._lengths[clip]

    def decode(self, clip: Clip, context: Any, sequence: Any, position: Any) -> None:
        end = ctypes.pointer(llama_cpp.llama_pos())
        with self._chunks(clip) as chunks:
            if mtmd_cpp.mtmd_helper_eval_chunks(
                self._projector, context, chunks, position, sequence, STEP_TOKENS, False, end
            ):
                raise RunError(f"llama.cpp failed to decode {clip.path}: {reason()}.")

    def close(self) -> None:
        mtmd_cpp.mtmd_free(self._projector)

    @contextlib.contextmanager
    def _chunks(self, clip: Clip) -> Iterator[Any]:
        from offline_eval.values.sound import samples

        sound = samples(clip.path, mtmd_cpp.mtmd_get_audio_sample_rate(self._projector))
        data: Any = sound.ctypes.data_as(ctypes.POINTER(ctypes.c_float))
        bitmap: Any = mtmd_cpp.mtmd_bitmap_init_from_audio(len(sound), data)
        chunks: Any = mtmd_cpp.mtmd_input_chunks_init()
        # The marker alone: our own tokenizer keeps the user's text from being read as controls.
        marker = mtmd_cpp.mtmd_default_marker()
        text = ctypes.pointer(mtmd_cpp.mtmd_input_text(marker, len(marker), False, True))
        try:
            if mtmd_cpp.mtmd_tokenize(
                self._projector, chunks, text, (ctypes.c_void_p * 1)(bitmap), 1
            ):
                raise InputError(f"The projector cannot take {clip.path}: {reason()}.")
            yield chunks
        finally:
            mtmd_cpp.mtmd_input_chunks_free(chunks)
            mtmd_cpp.mtmd_bitmap_free(bitmap)
