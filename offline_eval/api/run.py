"""What all evaluations share: their options, their models, and the last touches to a Result."""

import dataclasses
import importlib.util
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Self, TypedDict

from offline_eval.api.loaded import LoadedModel
from offline_eval.api.result import Result, public
from offline_eval.engine.build import build_features, build_id
from offline_eval.engine.cores import cpu_name, default_threads
from offline_eval.engine.executors.dry_run import DryRunExecutor
from offline_eval.engine.executors.local import Executor, LocalExecutor
from offline_eval.engine.journal import Journal, journal_path
from offline_eval.engine.model import GgufModel
from offline_eval.engine.process import ModelProcess
from offline_eval.engine.settings import EngineSettings
from offline_eval.errors import InputError
from offline_eval.library.find import chat_model
from offline_eval.library.locate import locate
from offline_eval.methods.dry_run import DryRunSettings
from offline_eval.readers.in_memory import one_or_many
from offline_eval.readers.text import File, ReadContext
from offline_eval.results.notice import caveat, warning
from offline_eval.results.result import (
    AnyEvaluation,
    Cost,
    Evaluation,
    InputFile,
    RunFacts,
    model_origin,
)
from offline_eval.text.names import distinct_names
from offline_eval.values.arguments import at_least
from offline_eval.values.request import ModelInfo, Progress


class RunOptions(TypedDict, total=False):
    """Keywords that every evaluation with a model takes. See docs/python-api.md."""

    seed: int
    encoding: str | None
    sheet: str | Sequence[str] | None
    threads: int | None
    ctx_size: int | None
    gpu_layers: int
    cache: bool
    raw: bool
    progress: Progress | None
    scheduler: str | None
    dry_run: bool


class Run:
    def __init__(self, options: RunOptions) -> None:
        if unknown := options.keys() - RunOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        given = dict(options)
        engine = [field.name for field in dataclasses.fields(EngineSettings) if field.name in given]
        self.engine = EngineSettings(**{name: given[name] for name in engine})  # type: ignore[arg-type]
        self.files = ReadContext(
            options.get("encoding"), sheets=one_or_many(options.get("sheet"), "sheet")
        )
        self.warnings = self.files.warnings
        self.seed = at_least(0, options.get("seed", 0), "seed")
        self.progress = options.get("progress")
        self.dry_run = options.get("dry_run", False)
        self._scheduler = options.get("scheduler")
        self._client: Any = None
        self._started = time.perf_counter()
        self._time = datetime.now().astimezone().isoformat(timespec="seconds")
        self._journal: Journal | None = None
        self._models: list[GgufModel] = []
        self._dry_runs: list[DryRunExecutor] = []
        self._loaded: dict[Path, LoadedModel] = {}

    @property
    def journal(self) -> Journal:
        if self._journal is None:
            self._journal = Journal(journal_path() if self.engine.cache else None)
        return self._journal

    @property
    def threads(self) -> int:
        return self.engine.threads or default_threads()

    def find_model(self, wanted: File) -> ModelInfo:
        if not isinstance(wanted, LoadedModel):
            return chat_model(wanted, self.engine.raw)
        info = wanted._facts(self.engine.raw)
        self._loaded[info.path] = wanted
        return info

    def as_argument(self, info: ModelInfo) -> File:
        """What names this model to another public function."""
        return self._loaded.get(info.path, info.path)

    def find_models(self, wanted: File | Sequence[File]) -> list[ModelInfo]:
        """Models that are to be compared, each under a name of its own."""
        infos = [self.find_model(each) for each in one_or_many(wanted, "models")]
        names = distinct_names([info.path for info in infos], [info.name for info in infos])
        named = zip(infos, names, strict=True)
        return [dataclasses.replace(info, name=name) for info, name in named]

    def models(self, wanted: File | Sequence[File]) -> list[GgufModel]:
        return list(map(self.open, self.find_models(wanted)))

    def model(self, wanted: File) -> GgufModel:
        return self.open(self.find_model(wanted))

    def open(self, info: ModelInfo) -> GgufModel:
        if loaded := self._loaded.get(info.path):
            process: ModelProcess = loaded._process_for(info, self.engine)
        else:
            process = ModelProcess(info, self.engine)
        self._models.append(GgufModel(process, self.journal, self._executor(), self.progress))
        return self._models[-1]

    def estimate(self, uncounted: str | None = None, more: Cost | None = None) -> Result:
        """What a dry run gives in place of its method's result."""
        for model in self._models:
            model.close()
        pairs = zip(self._models, self._dry_runs, strict=False)
        rows = [executor.estimate(model.process, model.usage.reused) for model, executor in pairs]
        rows += [more] if more else []
        notices = [caveat(f"The estimate leaves out {uncounted}.")] if uncounted else []
        return public(self.complete(Evaluation("dry-run", DryRunSettings(), rows, [], notices)))

    def finish(self, result: AnyEvaluation) -> Result:
        return self.estimate() if self.dry_run else public(self.complete(result))

    def complete(self, result: AnyEvaluation) -> AnyEvaluation:
        engine = None
        if self._models:
            tiled = any(model.usage.tiled for model in self._models)
            engine = self.engine.signature([model.info for model in self._models], tiled)
            engine["build"] = self._models[0].build
        result.settings = dataclasses.replace(result.settings, engine=engine)
        result.signature = result.settings.signature()
        about_files = self.files.warnings + (self._journal.warnings if self._journal else [])
        # A source file is read once for each language.
        about_files = list(dict.fromkeys(about_files))
        # These can quote paths and text.
        advice = self.files.advice
        result.notices[:0] = [
            warning("$quote", advice.get(text, ""), quote=text) for text in about_files
        ]
        result.run |= self._record()
        result.run |= {
            "input_warnings": len(about_files),
            "tokens_per_second": {
                model.info.sha256: round(model.usage.tokens_decoded / model.usage.seconds, 1)
                for model in self._models
                if model.usage.tokens_decoded
            },
            "seconds": round(time.perf_counter() - self._started, 3),
            "tokens_decoded": sum(model.usage.tokens_decoded for model in self._models),
            "reused": sum(model.usage.reused for model in self._models),
        }
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for model in self._models:
            model.close()
        if self._journal:
            self._journal.close()
        if self._client:
            self._client.close()

    def _record(self) -> RunFacts:
        inputs = [InputFile(name=name, sha256=each) for name, each in self.files.sha256.items()]
        record = RunFacts(time=self._time, cpu=cpu_name(), inputs=inputs)
        if infos := {model.info.sha256: model.info for model in self._models}.values():
            record["models"] = list(map(model_origin, infos))
        if infos and not self.dry_run and self._models[0].build == build_id():
            record["build_features"] = build_features()
        return record

    def _executor(self) -> Executor:
        if self.dry_run:
            self._dry_runs.append(DryRunExecutor())
            return self._dry_runs[-1]
        if not self._scheduler:
            return LocalExecutor()
        if importlib.util.find_spec("distributed") is None:
            raise InputError(
                "`scheduler` needs Dask. Install offline-eval with its extra, "
                "as in `pip install '.[cluster]'`."
            )
        from offline_eval.engine.executors.cluster import ClusterExecutor, connect

        self._client = self._client or connect(self._scheduler)
        return ClusterExecutor(self._client, locate)
