"""Transcripts of clips, from the journal or from Whisper in a worker process."""

import contextlib
import hashlib
import importlib.util
import json
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from offline_eval.engine.journal import Journal
from offline_eval.engine.model import Progress
from offline_eval.errors import InputError
from offline_eval.request import Clip
from offline_eval.worker import Worker

# Raise this with any change that moves transcripts.
_VERSION = 1


@dataclass(frozen=True)
class Transcriber:
    name: str
    folder: Path
    sha256: str

    def __post_init__(self) -> None:
        if not all(map(importlib.util.find_spec, ("transformers", "torch"))):
            raise InputError(
                "--transcriber needs transformers and torch. Install offline-eval with its extra, "
                "as in `pip install '.[transcriber]'`."
            )

    def transcribe(
        self, clips: Iterable[Clip], journal: Journal, threads: int, progress: Progress | None
    ) -> dict[Clip, str]:
        """Each clip alone, so that its transcript does not depend on the others."""
        base = ["transcript", _VERSION, self.sha256, version("transformers")]
        keys = {c: hashlib.sha256(json.dumps([*base, c.sha256]).encode()).digest() for c in clips}
        known = journal.lookup(keys.values())
        missing = [clip for clip, key in keys.items() if key not in known]
        service = "offline_eval.engine.transcriber_service:TranscriberService"
        with Worker(service, self.folder, threads) if missing else contextlib.nullcontext() as ear:
            for done, clip in enumerate(missing):
                assert ear
                if progress:
                    progress(f"{self.name}: transcribing", done, len(missing))
                fresh = {keys[clip]: ear.call("transcribe", clip.path)}
                journal.commit(fresh)
                known.update(fresh)
        return {clip: known[key] for clip, key in keys.items()}
