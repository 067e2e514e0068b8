"""A model's worker process, which starts when it is needed and loads the weights last."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from offline_eval.engine.job import Batch, Job
from offline_eval.engine.memory import MemoryWarning, memory_available, memory_needed
from offline_eval.engine.settings import EngineSettings
from offline_eval.request import ModelInfo, Reply, Request
from offline_eval.storage import check_unchanged
from offline_eval.worker import MODEL_SERVICE, Worker

_TOKENIZED_AT_ONCE = 2000


class ModelProcess:
    service = MODEL_SERVICE

    def __init__(self, info: ModelInfo, settings: EngineSettings) -> None:
        self.info = info
        self.settings = settings
        self._worker: Worker | None = None
        self._loaded = self._thinking_settled = False

    def tokenize(self, requests: Sequence[Request]) -> list[Job]:
        if self.info.projector:  # it needs the weights to measure a clip
            self.load(0)
        # One object for each token's number, or 300,000 prompts would take 2 GB.
        pool: dict[int, int] = {}
        return [
            Job(tuple(map(pool.setdefault, job.prompt, job.prompt)), job.task, job.clip)
            for start in range(0, len(requests), _TOKENIZED_AT_ONCE)
            for job in self._call("tokenize", requests[start : start + _TOKENIZED_AT_ONCE])
        ]

    def settle_thinking(self) -> bool:
        """True if prompts may have changed. It loads the weights, so check lengths first."""
        if self._thinking_settled:
            return False
        self._thinking_settled = True
        if not self._call("may_think"):
            return False
        self.load(0)
        self._call("skip_thinking")
        return True

    def prompt_text(self, request: Request) -> str:
        self.settle_thinking()
        return str(self._call("prompt_text", request))

    def load(self, cells: int) -> None:
        if self._loaded:
            return
        needed, available = self.memory_needed(cells), memory_available()
        if needed > available:
            message = (
                f"{self.info.name} needs about {needed / 1e9:.1f} GB of memory, and "
                f"{available / 1e9:.1f} GB is free. Unless a GPU takes it, it will be very slow or "
                "be killed. Close other programs, or use a smaller model or quantization."
            )
            warnings.warn(message, MemoryWarning, stacklevel=1)
        self._call("load")
        self._loaded = True

    def memory_needed(self, cells: int, outputs: int = 1) -> int:
        return memory_needed(self.info, cells, self.settings.limits(self.info).sequences, outputs)

    def decode(self, batch: Batch, cells: int, on_tokens: Callable[[int], None]) -> list[Reply]:
        self.load(cells)
        return list(self._call("decode", batch, cells, on_progress=on_tokens))

    def rates(self) -> tuple[float, float]:
        """Tokens a second on this machine: of a prompt, and of many replies side by side."""
        self.load(0)
        prompt, replies = self._call("measure_rates")
        return prompt, replies

    def chat_cost(self) -> tuple[float, int]:
        """Tokens a second and bytes of memory, on the same work for every model."""
        self.load(0)
        speed, memory = self._call("measure_chat")
        return speed, memory

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker, self._loaded, self._thinking_settled = None, False, False

    def _call(self, method: str, *arguments: object, **options: Any) -> Any:
        if self._worker is None:
            self._worker = Worker(self.service, self.info, self.settings)
        try:
            answer = self._worker.call(method, *arguments, **options)
            check_unchanged(self.info.stamps)
            return answer
        except BaseException:
            self.close()  # a failed call ends its worker
            raise
