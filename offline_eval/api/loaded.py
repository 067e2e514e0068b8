"""`load`."""

import dataclasses
import os
import threading
from typing import Self

from offline_eval.engine.process import KeptProcess
from offline_eval.engine.settings import EngineSettings
from offline_eval.errors import InputError
from offline_eval.library.find import chat_model
from offline_eval.values.options import File
from offline_eval.values.request import ModelInfo

# A run holds this from its first use of a loaded model to its end, so threads take turns. One
# lock serves all models, since two runs could take two locks in opposite orders.
IN_USE = threading.RLock()


class LoadedModel:
    """A model that stays in memory between calls. Give it wherever a model is taken."""

    def __init__(self, model: File) -> None:
        self._info = chat_model(model, raw=True)
        self._checked_for_chat = False
        self._process: KeptProcess | None = None
        self._closed = False

    def close(self) -> None:
        """Free its memory, and end its process."""
        with IN_USE:
            self._closed = True
            if self._process:
                self._process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __fspath__(self) -> str:
        return os.fspath(self._info.path)

    def __repr__(self) -> str:
        return f"<{'closed' if self._closed else 'loaded'} model {self._info.name}>"

    def _facts(self, raw: bool) -> ModelInfo:
        if self._closed:
            raise InputError(f"{self._info.name} was closed. Load it again with offline_eval.load.")
        if not raw and not self._checked_for_chat:
            chat_model(self._info.path)
            self._checked_for_chat = True
        return self._info

    def _process_for(self, info: ModelInfo, settings: EngineSettings) -> KeptProcess:
        """Other settings need another process. A name or the cache makes no difference to it."""
        settings = dataclasses.replace(settings, cache=True)
        process = self._process
        if process and (process.settings, process.info.projector) != (settings, info.projector):
            process.close()
            process = None
        self._process = process or KeptProcess(info, settings)
        self._process.info = info
        self._process.release()
        return self._process


def load(model: File) -> LoadedModel:
    """Keep `model` ready between calls. Its weights load when the first call needs them."""
    return LoadedModel(model)
