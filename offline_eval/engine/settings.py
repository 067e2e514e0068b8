"""How a model is run, whatever the method."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from offline_eval.engine.build import gpu_backend, llama_version
from offline_eval.engine.memory import memory_installed, memory_needed
from offline_eval.engine.planner import Limits
from offline_eval.errors import InputError
from offline_eval.values.request import ModelInfo

# Raise this with any change that moves replies: it keys the journal and stands in signatures.
ENGINE_VERSION = 4
DEFAULT_CONTEXT = 8192
ALL_LAYERS = -1
# For a model that keeps a state for each sequence, often of 50 MB.
_MOST_SEQUENCES = 16
_FEWEST_SEQUENCES = 4
_MEMORY_SHARE = 0.5
# A model with small cells may fill this much with replies.
_CHEAP_CACHE_BYTES = 400_000_000
# A token's time goes with the file's size, plus a fixed cost. This is under a minute on two cores.
_BYTES_READ_A_BATCH = 3e12
_FIXED_BYTES_A_TOKEN = 250e6
_LEAST_WORK = 256
_MOST_THREADS = 512  # ggml's own limit


@dataclass(frozen=True)
class EngineSettings:
    threads: int | None = None
    ctx_size: int | None = None
    gpu_layers: int = ALL_LAYERS
    cache: bool = True
    raw: bool = False
    # This machine's, even where a cluster decodes.
    memory: int = field(default_factory=memory_installed)

    def __post_init__(self) -> None:
        for option, value in (("`threads`", self.threads), ("`ctx_size`", self.ctx_size)):
            if value is not None and value < 1:
                raise InputError(f"{option} must be at least 1, not {value}.")
        if (self.threads or 0) > _MOST_THREADS:
            raise InputError(f"`threads` must be at most {_MOST_THREADS}, not {self.threads}.")

    def limits(self, model: ModelInfo) -> Limits:
        context = min(self.ctx_size or DEFAULT_CONTEXT, model.context_length)
        work = max(_LEAST_WORK, int(_BYTES_READ_A_BATCH / (model.size + _FIXED_BYTES_A_TOKEN)))
        if model.recurrent:
            sequences = self._sequences(model)
            return Limits(context, jobs=sequences * 3 // 4, sequences=sequences, work=work)
        if self.gpu:  # there a wide batch costs hardly more than a narrow one
            return Limits(context, jobs=200, prompt_tokens=4096, cells=8192, sequences=256)
        cells = max(Limits.cells, _CHEAP_CACHE_BYTES // max(1, model.cell_bytes))
        return Limits(context, jobs=100, cells=cells, work=work)

    def _sequences(self, model: ModelInfo) -> int:
        """By the memory that is installed, and not what is free, so that a rerun is the same."""
        sequences = _MOST_SEQUENCES
        room = _MEMORY_SHARE * self.memory
        while sequences > _FEWEST_SEQUENCES and memory_needed(model, 0, sequences) > room:
            sequences //= 2
        return sequences

    @property
    def gpu(self) -> str | None:
        return gpu_backend() if self.gpu_layers else None

    def signature(
        self, models: Sequence[ModelInfo] = (), tiled: bool = False
    ) -> dict[str, str | int | None]:
        """With the build, everything that can move a reply. The thread count cannot."""
        fewest = min((self._sequences(m) for m in models if m.recurrent), default=_MOST_SEQUENCES)
        return {
            "ctx": self.ctx_size,
            "ngl": None if self.gpu_layers == ALL_LAYERS else self.gpu_layers,
            **({"gpu": self.gpu} if self.gpu else {}),
            **({"sequences": fewest} if fewest < _MOST_SEQUENCES else {}),
            **({"kernel": "tiled"} if tiled else {}),
            "chat": "raw" if self.raw else None,
            "engine": ENGINE_VERSION,
            "llama-cpp-python": llama_version(),
        }
