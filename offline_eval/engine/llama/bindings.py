"""The one module that calls llama.cpp to decode, through its public C functions."""

import ctypes
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np

from offline_eval.engine.cores import FreeCores
from offline_eval.engine.job import Tokens
from offline_eval.engine.llama.audio import AudioProjector
from offline_eval.engine.llama.backend import (
    CPU_ROW_BLOCKS,
    STEP_OUTPUTS,
    STEP_TOKENS,
    Logits,
    Run,
)
from offline_eval.engine.llama.build import gpus
from offline_eval.engine.llama.hidden_states import LayerOutputs
from offline_eval.engine.llama.startup import configure, reason
from offline_eval.errors import InputError, RunError
from offline_eval.text.thinking import is_marker
from offline_eval.values.request import Clip

_SPECIAL = (
    llama_cpp.LLAMA_TOKEN_ATTR_CONTROL
    | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED
    | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
)
_TOKEN_DATA = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


def _load(path: Path, **values: object) -> Any:
    parameters = configure(llama_cpp.llama_model_default_params(), **values)
    model = llama_cpp.llama_model_load_from_file(bytes(path), parameters)
    if not model and values.get("n_gpu_layers") and llama_cpp.llama_supports_gpu_offload():
        raise RunError(
            f"llama.cpp cannot load {path}: {reason()}. If it is too large for the GPU, put fewer "
            "layers there with `gpu_layers`."
        )
    if not model:
        ollama = "Many of Ollama's files load only in Ollama. " if "sha256-" in path.name else ""
        raise InputError(
            f"llama.cpp cannot load {path}: {reason()}. {ollama}Try another GGUF file."
        )
    return model


class LlamaVocabulary:
    """A model's tokens and chat template. It reads no weights."""

    def __init__(self, path: Path) -> None:
        self._model = _load(path, vocab_only=True)
        self._vocab: Any = llama_cpp.llama_model_get_vocab(self._model)
        self.size: int = llama_cpp.llama_vocab_n_tokens(self._vocab)
        bos = llama_cpp.llama_vocab_bos(self._vocab)
        eos = llama_cpp.llama_vocab_eos(self._vocab)
        self.bos_text = self._text(bos)
        self.eos_text = self._text(eos)
        adds_bos = llama_cpp.llama_vocab_get_add_bos(self._vocab) and bos >= 0
        self.leading_token: int | None = bos if adds_bos else None
        template = llama_cpp.llama_model_chat_template(self._model, None)
        self.chat_template: str = (template or b"").decode(errors="replace")

    @functools.cached_property
    def special_texts(self) -> list[str]:
        attributes = functools.partial(llama_cpp.llama_vocab_get_attr, self._vocab)
        return [self._text(token) for token in range(self.size) if attributes(token) & _SPECIAL]

    @functools.cached_property
    def digit_tokens(self) -> list[int]:
        """The tokens that would make a number longer."""
        text = functools.partial(llama_cpp.llama_vocab_get_text, self._vocab)
        return [token for token in range(self.size) if text(token)[:1].isdigit()]

    def tokenize(self, text: str) -> Tokens:
        data = text.encode()
        # SentencePiece may spell each space in three bytes, and add one.
        buffer = (llama_cpp.llama_token * (3 * len(data) + 8))()
        count = llama_cpp.llama_tokenize(
            self._vocab, data, len(data), buffer, len(buffer), False, True
        )
        return tuple(buffer[:count])

    @functools.cached_property
    def adds_blank(self) -> bool:
        return b"".join(map(self.piece, self.tokenize("x"))).startswith(b" ")

    def piece(self, token: int, controls: bool = False) -> bytes:
        """A control token is empty, unless it marks thinking or `controls` is set."""
        controls = controls or is_marker(self._text(token))
        needed = -llama_cpp.llama_token_to_piece(self._vocab, token, b"", 0, 0, controls)
        buffer = ctypes.create_string_buffer(needed)
        llama_cpp.llama_token_to_piece(self._vocab, token, buffer, needed, 0, controls)
        return buffer.raw

    def ends_reply(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self._vocab, token))

    def grammar(self, source: str) -> "LlamaGrammar":
        return LlamaGrammar(self._vocab, source)

    def _text(self, token: int) -> str:
        if token < 0:
            return ""
        return bytes(llama_cpp.llama_vocab_get_text(self._vocab, token)).decode(errors="replace")


class LlamaGrammar:
    """One reply's place in a GBNF grammar."""

    def __init__(self, vocab: Any, source: str) -> None:
        self._sampler = llama_cpp.llama_sampler_init_grammar(vocab, source.encode(), b"root")
        if not self._sampler:
            raise RunError(f"llama.cpp rejects the grammar: {reason()}.")

    def allowed(self, tokens: Sequence[int]) -> np.ndarray:
        data = np.zeros(len(tokens), _TOKEN_DATA)
        data["id"] = tokens
        pointer = data.ctypes.data_as(llama_cpp.llama_token_data_p)
        array = llama_cpp.llama_token_data_array(pointer, len(data), -1, False)
        llama_cpp.llama_sampler_apply(self._sampler, ctypes.byref(array))
        return np.asarray(np.isfinite(data["logit"]))

    def accept(self, token: int) -> None:
        llama_cpp.llama_sampler_accept(self._sampler, token)

    def __del__(self) -> None:
        if self._sampler:
            llama_cpp.llama_sampler_free(self._sampler)


class LlamaBackend:
    """The weights, and one pool of cache cells that all sequences share."""

    def __init__(
        self,
        path: Path,
        cores: FreeCores,
        gpu_layers: int,
        mapped: bool = True,
        repacked: bool = True,
    ) -> None:
        self._path = path
        self._threads = cores.most
        self._free_cores = cores
        mode = llama_cpp.LLAMA_LOAD_MODE_AUTO if mapped else llama_cpp.LLAMA_LOAD_MODE_NONE
        self._model = _load(path, n_gpu_layers=gpu_layers, load_mode=mode, use_extra_bufts=repacked)
        self._width = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(self._model))
        self._context: Any = None
        self._batch: Any = None
        self._memory: Any = None
        self._gpu_layers = gpu_layers
        self._projector: AudioProjector | None = None
        self._layer_outputs: LayerOutputs | None = None
        self.layers: tuple[int, ...] = ()
        self.cells = 0
        self.sequences = 0
        kinds = llama_cpp.llama_model_is_recurrent, llama_cpp.llama_model_is_hybrid
        self.has_state = any(is_kind(self._model) for is_kind in kinds)
        on_gpu = gpu_layers != 0 and bool(gpus())
        self.row_blocks: tuple[int, ...] = () if on_gpu else CPU_ROW_BLOCKS

    def attach_projector(self, path: Path) -> None:
        self._projector = AudioProjector(
            path, self._model, self._threads, use_gpu=self._gpu_layers != 0
        )

    def clip_positions(self, clip: Clip) -> int:
        assert self._projector
        return self._projector.positions(clip)

    def hear(self, clip: Clip, sequence: int, position: int) -> None:
        assert self._projector
        self._projector.decode(clip, self._context, sequence, position)

    def reserve(self, cells: int, sequences: int, layers: tuple[int, ...] = ()) -> None:
        """Make a new, empty cache. With `layers`, decoding gives their states and no logits."""
        self._free_context()
        parameters = configure(
            llama_cpp.llama_context_default_params(),
            n_ctx=cells,
            n_batch=STEP_TOKENS,
            n_ubatch=STEP_TOKENS,
            n_seq_max=sequences,
            n_outputs_max=max(STEP_OUTPUTS, sequences),
            n_threads=self._threads,
            n_threads_batch=self._threads,
            flash_attn_type=llama_cpp.LLAMA_FLASH_ATTN_TYPE_AUTO,
            kv_unified=True,
            swa_full=True,
            no_perf=True,
            op_offload=self._gpu_layers != 0,
        )
        self.layers = layers
        self._layer_outputs = LayerOutputs(layers) if layers else None
        if self._layer_outputs:
            configure(parameters, cb_eval=self._layer_outputs.callback)
        self._context = llama_cpp.llama_init_from_model(self._model, parameters)
        if not self._context:
            raise RunError(
                f"llama.cpp cannot make room for {cells} tokens of {self._path}: {reason()}. "
                "Free some memory, or lower `ctx_size` or `gpu_layers`."
            )
        self._batch = llama_cpp.llama_batch_ext_init(self._context)
        self._memory = llama_cpp.llama_get_memory(self._context)
        self.cells = llama_cpp.llama_n_ctx(self._context)
        self.sequences = sequences

    def decode(self, runs: Sequence[Run]) -> list[list[Logits]]:
        """The rows point into llama.cpp's buffer: read them before the next call."""
        if self._layer_outputs:
            # A model with a running state would reorder the tokens of several runs.
            calls = [[run] for run in runs] if self.has_state else [runs]
            return [rows for call in calls for rows in self._states(call, self._layer_outputs)]
        return [[self._row(index) for index in indices] for indices in self._process(runs)]

    def fork(self, source: int, target: int) -> None:
        # Always whole sequences: recurrent and hybrid models cannot copy or remove a part.
        llama_cpp.llama_memory_seq_cp(self._memory, source, target, -1, -1)

    def remove(self, sequence: int) -> None:
        llama_cpp.llama_memory_seq_rm(self._memory, sequence, -1, -1)

    def clear(self) -> None:
        llama_cpp.llama_memory_clear(self._memory, False)

    def close(self) -> None:
        # Metal aborts at exit unless the context goes first, then the model.
        self._free_context()
        if self._projector:
            self._projector.close()
        llama_cpp.llama_model_free(self._model)

    def _process(self, runs: Sequence[Run]) -> list[range]:
        wanted = self._fill(runs)
        threads = self._free_cores.threads()
        llama_cpp.llama_set_n_threads(self._context, threads, threads)
        status = llama_cpp.llama_process(
            self._context, llama_cpp.LLAMA_PROCESS_TYPE_DECODE, self._batch
        )
        if status != 0:
            raise RunError(f"llama.cpp failed to decode (status {status}): {reason()}.")
        return wanted

    def _states(self, runs: Sequence[Run], outputs: LayerOutputs) -> list[list[Logits]]:
        """Each is scaled to length 1, so that no one token outweighs the rest in a mean."""
        wanted = self._process(runs)
        states = outputs.take(wanted[-1].stop, llama_cpp.llama_model_n_embd(self._model))
        self._check_finite(states)
        states /= np.linalg.norm(states, axis=2, keepdims=True).clip(min=1e-12)
        return [list(states[indices]) for indices in wanted]

    def _fill(self, runs: Sequence[Run]) -> list[range]:
        llama_cpp.llama_batch_ext_clear(self._batch)
        position = (llama_cpp.llama_pos * 4)()  # M-RoPE models read up to four
        wanted = []
        end = 0
        for run in runs:
            for offset, token in enumerate(run.tokens):
                index = llama_cpp.llama_batch_ext_add_token(self._batch, run.sequence, token)
                if index < 0:
                    raise RunError(f"llama.cpp refused a token (status {index}): {reason()}.")
                for other in run.others:
                    llama_cpp.llama_batch_ext_add_seq(self._batch, index, other)
                position[0] = run.position + offset
                llama_cpp.llama_batch_ext_set_pos(self._batch, index, position)
            end += len(run.tokens)
            wanted.append(range(end - run.outputs, end))
            if self.layers:  # states are read, and no logits
                continue
            for index in wanted[-1]:
                llama_cpp.llama_batch_ext_set_output_logits(self._batch, index, True)
        return wanted

    def _row(self, index: int) -> Logits:
        pointer = llama_cpp.llama_get_logits_ith(self._context, index)
        row: Logits = np.ctypeslib.as_array(pointer, (self._width,))
        self._check_finite(row)
        return row

    def _check_finite(self, values: np.ndarray) -> None:
        if not np.isfinite(values.max()):
            raise RunError(
                f"{self._path} gives outputs that are not numbers. The file may be damaged: "
                "fetch it again, or try another quantization."
            )

    def _free_context(self) -> None:
        if self._context:
            llama_cpp.llama_batch_ext_free(self._batch)
            llama_cpp.llama_free(self._context)
            self._context = None
