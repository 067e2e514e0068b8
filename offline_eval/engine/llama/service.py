"""The worker's side of a model. The weights load only when they are needed."""

from collections.abc import Generator, Sequence

from offline_eval.engine.job import Batch, Job
from offline_eval.engine.llama.backend import STEP_TOKENS
from offline_eval.engine.llama.bindings import LlamaBackend, LlamaVocabulary
from offline_eval.engine.llama.chat import ChatTemplate, render_raw
from offline_eval.engine.llama.decoder import Decoder
from offline_eval.engine.llama.rates import CELLS_TO_MEASURE, measure_rates
from offline_eval.engine.llama.tokenizer import Tokenizer
from offline_eval.engine.settings import EngineSettings, default_threads
from offline_eval.request import ModelInfo, Reply, Request


class ModelService:
    def __init__(self, info: ModelInfo, settings: EngineSettings) -> None:
        self._info = info
        self._settings = settings
        self._vocabulary = vocabulary = LlamaVocabulary(info.path)
        template = ChatTemplate(
            "" if settings.raw else vocabulary.chat_template,
            vocabulary.bos_text,
            vocabulary.eos_text,
            info.name,
        )
        self._tokenizer = Tokenizer(vocabulary, render_raw if settings.raw else template.render)
        self._backend: LlamaBackend | None = None
        self._decoder: Decoder | None = None

    def tokenize(self, requests: Sequence[Request]) -> list[Job]:
        # Only the projector can tell a clip's length, and it needs the weights beside it.
        clips = {request.clip for request in requests}
        lengths = {clip: self._weights().clip_positions(clip) if clip else 0 for clip in clips}
        return [self._tokenizer.job(request, lengths[request.clip]) for request in requests]

    def load(self) -> None:
        self._weights()

    def decode(self, batch: Batch, cells: int) -> Generator[int, None, list[Reply]]:
        backend = self._weights()
        # Probes of candidates take cells too, for a step at a time.
        cells += max(STEP_TOKENS, *(job.reply_length for job in batch.jobs))
        layers = batch.jobs[0].layers
        if not self._decoder or cells > backend.cells or layers != backend.layers:
            backend.reserve(cells, self._settings.limits(self._info).sequences, layers)
            self._decoder = Decoder(backend, self._vocabulary)
        return self._decoder.decode(batch)

    def measure_rates(self) -> tuple[float, float]:
        self._decoder = None
        self._weights().reserve(CELLS_TO_MEASURE, self._settings.limits(self._info).sequences)
        return measure_rates(self._weights())

    def close(self) -> None:
        if self._backend:
            self._backend.close()

    def _weights(self) -> LlamaBackend:
        if self._backend is None:
            threads = self._settings.threads or default_threads()
            self._backend = LlamaBackend(self._info.path, threads, self._settings.gpu_layers)
            if self._info.projector:
                self._backend.attach_projector(self._info.projector.path)
        return self._backend
