"""A model's worker process, which starts when it is needed and loads the weights last."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from offline_eval.engine.build import build_features, rebuild_command
from offline_eval.engine.job import Batch, Job
from offline_eval.engine.loading import Loading, loaded_part, loading_for
from offline_eval.engine.memory import MemoryWarning, memory_available, memory_needed
from offline_eval.engine.settings import EngineSettings
from offline_eval.errors import RunError, SegmentationFaultError
from offline_eval.storage import check_unchanged
from offline_eval.values.request import ModelInfo, Reply, Request
from offline_eval.worker import MODEL_SERVICE, Worker

_TOKENIZED_AT_ONCE = 2000


class ModelProcess:
    service = MODEL_SERVICE

    def __init__(self, info: ModelInfo, settings: EngineSettings) -> None:
        self.info = info
        self.settings = settings
        self._worker: Worker | None = None
        self._loading: Loading | None = None
        self._thinking_settled = False

    def loading_for(self, request: Request) -> Loading:
        return loading_for(request, self.info, on_gpu=bool(self.settings.gpu))

    def tokenize(self, requests: Sequence[Request]) -> list[Job]:
        if requests and self.info.projector:  # it needs the weights to measure a clip
            self.load(0, self.loading_for(requests[0]))
        # One object for each token's number, or 300,000 prompts would take 2 GB.
        pool: dict[int, int] = {}
        return [
            Job(tuple(map(pool.setdefault, job.prompt, job.prompt)), job.task, job.clip)
            for start in range(0, len(requests), _TOKENIZED_AT_ONCE)
            for job in self._call("tokenize", requests[start : start + _TOKENIZED_AT_ONCE])
        ]

    def opening(self, request: Request, job: Job) -> int:
        return int(self._call("opening", request, job.prompt))

    def settle_thinking(self, loading: Loading) -> bool:
        """True if prompts may have changed. It loads the weights, so check lengths first."""
        if self._thinking_settled:
            return False
        self._thinking_settled = True
        if not self._call("may_think"):
            return False
        self.load(0, loading._replace(layers=None))
        self._call("skip_thinking")
        return True

    def prompt_text(self, request: Request) -> str:
        self.settle_thinking(self.loading_for(request))
        return str(self._call("prompt_text", request))

    def load(self, cells: int, loading: Loading) -> None:
        if loading == self._loading:
            return
        needed = self.memory_needed(cells, loading)
        available = memory_available()
        # Weights that are loaded in another way make room first.
        if needed > available and self._loading is None:
            message = (
                f"{self.info.name} needs about {needed / 1e9:.1f} GB of memory, and "
                f"{available / 1e9:.1f} GB is free. Unless a GPU takes it, it will be very slow or "
                "be killed. Close other programs, or use a smaller model or quantization."
            )
            warnings.warn(message, MemoryWarning, stacklevel=1)
        self._call("load", loading)
        self._loading = loading

    def memory_needed(self, cells: int, loading: Loading, outputs: int = 1) -> int:
        sequences = self.settings.limits(self.info).sequences
        return memory_needed(loaded_part(self.info, loading), cells, sequences, outputs)

    def decode(self, batch: Batch, cells: int, on_tokens: Callable[[int], None]) -> list[Reply]:
        self.load(cells, batch.loading)
        return list(self._call("decode", batch, cells, on_progress=on_tokens))

    def rates(self, loading: Loading, layers: tuple[int, ...]) -> tuple[float, float]:
        """Tokens a second on this machine: of a prompt, and of many replies side by side."""
        self.load(0, loading)
        prompt, replies = self._call("measure_rates", layers)
        return prompt, replies

    def chat_cost(self) -> tuple[float, int]:
        """Tokens a second and bytes of memory, on the same work for every model."""
        self.load(0, Loading())
        speed, memory = self._call("measure_chat")
        return speed, memory

    def release(self) -> None:
        """The run has no more work for this model."""
        self.close()

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None
        self._loading = None
        self._thinking_settled = False

    def _call(self, method: str, *arguments: object, **options: Any) -> Any:
        if self._worker is None:
            self._worker = Worker(self.service, self.info, self.settings)
        try:
            answer = self._worker.call(method, *arguments, **options)
            check_unchanged(self.info.stamps)
            return answer
        except BaseException as error:
            self.close()  # a failed call ends its worker
            if isinstance(error, SegmentationFaultError) and "AMX_INT8" in build_features():
                raise RunError(
                    f"{error}\nIf it stops again: some compilers break llama.cpp's AMX code. "
                    f"Build it again with: {rebuild_command()}"
                ) from None
            raise


class KeptProcess(ModelProcess):
    """It stays loaded from one run to the next, until its owner closes it."""

    def release(self) -> None:
        if self._worker and not self._worker.alive:
            self.close()
