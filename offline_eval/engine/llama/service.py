"""The worker's side of a model. The weights load only when they are needed."""

import contextlib
from collections.abc import Generator, Sequence
from pathlib import Path

from offline_eval.engine.build import has_broken_amx
from offline_eval.engine.cores import FreeCores, default_threads
from offline_eval.engine.job import Batch, Job, Tokens
from offline_eval.engine.llama.backend import STEP_TOKENS
from offline_eval.engine.llama.bindings import LlamaBackend, LlamaVocabulary
from offline_eval.engine.llama.build import cpu_features
from offline_eval.engine.llama.chat import ChatTemplate, render_raw
from offline_eval.engine.llama.decoder import Decoder
from offline_eval.engine.llama.first_layers import first_layers
from offline_eval.engine.llama.rates import CELLS_TO_MEASURE, measure_chat, measure_rates
from offline_eval.engine.llama.tokenizer import Tokenizer
from offline_eval.engine.loading import REPACKED_TYPES, Loading
from offline_eval.engine.settings import EngineSettings
from offline_eval.errors import InputError
from offline_eval.text.thinking import BLOCKS, CLOSERS, opener_of
from offline_eval.values.request import Generate, ModelInfo, Reply, Request, ask

_CHAT_CELLS = 2048
_TRIAL = "What is 17 times 23?"
_TRIAL_TOKENS = 8


class ModelService:
    def __init__(self, info: ModelInfo, settings: EngineSettings) -> None:
        self._info = info
        self._free_cores = FreeCores(settings.threads or default_threads())
        self._settings = settings
        self._vocabulary = vocabulary = LlamaVocabulary(info.path)
        self._template = None
        if not settings.raw:
            ends = vocabulary.bos_text, vocabulary.eos_text
            self._template = ChatTemplate(vocabulary.chat_template, *ends, info.name)
        self._tokenizer = Tokenizer(
            vocabulary, self._template.render if self._template else render_raw
        )
        self._backend: LlamaBackend | None = None
        self._decoder: Decoder | None = None

    def tokenize(self, requests: Sequence[Request]) -> list[Job]:
        # Only the projector can tell a clip's length, and it needs the weights beside it.
        clips = {request.clip for request in requests}
        lengths = {clip: self._weights().clip_positions(clip) if clip else 0 for clip in clips}
        return [self._tokenizer.job(request, lengths[request.clip]) for request in requests]

    def opening(self, request: Request, prompt: Tokens) -> int:
        return self._tokenizer.opening(request, prompt)

    def may_think(self) -> bool:
        """Whether the model could open a thinking block that its template has not closed."""
        if not self._template or any(closer in self._template.lead for closer in CLOSERS):
            return False
        known = "\n".join([self._vocabulary.chat_template, *self._vocabulary.special_texts])
        return any(opener in known for opener in BLOCKS)

    def skip_thinking(self) -> None:
        """If the model opens a block itself, start all its replies after an empty one."""
        assert self._template
        batch = Batch(0, (self._tokenizer.job(Generate(ask(_TRIAL), _TRIAL_TOKENS)),))
        steps = self.decode(batch, len(batch.jobs[0].prompt))
        try:
            while True:
                next(steps)
        except StopIteration as end:
            opener = opener_of(end.value[0].text)
        self._decoder = None
        if opener:
            self._template.lead += opener + BLOCKS[opener]
            self._tokenizer = Tokenizer(self._vocabulary, self._template.render)

    def prompt_text(self, request: Request) -> str:
        pieces = (
            self._vocabulary.piece(t, controls=True) for t in self._tokenizer.job(request).prompt
        )
        return b"".join(pieces).decode(errors="replace")

    def load(self, loading: Loading) -> None:
        self.close()
        if loading.layers:
            # With no room for the copy, the whole model gives the same states.
            with contextlib.suppress(OSError):
                self._load_copy(first_layers(self._info, loading.layers), loading)
        if self._backend is None:
            self._backend = self._loaded(self._info.path, loading)
        if self._info.projector:
            self._backend.attach_projector(self._info.projector.path)

    def decode(self, batch: Batch, cells: int) -> Generator[int, None, list[Reply]]:
        backend = self._weights()
        # Probes of candidates take cells too, for a step at a time.
        cells += max(STEP_TOKENS, *(job.reply_length for job in batch.jobs))
        layers = batch.jobs[0].layers
        if not self._decoder or cells > backend.cells or layers != backend.layers:
            backend.reserve(cells, self._settings.limits(self._info).sequences, layers)
            self._decoder = Decoder(backend, self._vocabulary)
        return self._decoder.decode(batch)

    def measure_rates(self, layers: tuple[int, ...]) -> tuple[float, float]:
        self._decoder = None
        sequences = self._settings.limits(self._info).sequences
        self._weights().reserve(CELLS_TO_MEASURE, sequences, layers)
        return measure_rates(self._weights(), with_replies=not layers)

    def measure_chat(self) -> tuple[float, int]:
        """Its speed, and this process's memory with room for a conversation."""
        import psutil

        self._decoder = None
        self._weights().reserve(_CHAT_CELLS, 1)
        return measure_chat(self._weights()), psutil.Process().memory_info().rss

    def close(self) -> None:
        if self._backend:
            self._backend.close()
        self._backend = None
        self._decoder = None

    def _weights(self) -> LlamaBackend:
        assert self._backend
        return self._backend

    def _load_copy(self, path: Path, loading: Loading) -> None:
        try:
            self._backend = self._loaded(path, loading)
        except InputError:  # it is damaged, and the next start makes it again
            path.unlink()

    def _loaded(self, path: Path, loading: Loading) -> LlamaBackend:
        # Without repacking, no weight reaches the AMX code.
        repacked = not loading.tiled and not has_broken_amx(cpu_features())
        # A mapped file would be in memory twice: as it is, and repacked.
        copied = repacked and self._info.quantization.startswith(REPACKED_TYPES)
        mapped = bool(self._settings.gpu) or not copied
        return LlamaBackend(path, self._free_cores, self._settings.gpu_layers, mapped, repacked)
