"""Transcripts of clips, from the journal or from Whisper in a worker process."""

import hashlib
import importlib.util
import json
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from offline_eval.engine.journal import Journal
from offline_eval.errors import InputError
from offline_eval.storage import Stamps, check_unchanged
from offline_eval.values.options import Progress
from offline_eval.values.request import Clip
from offline_eval.worker import Worker

# Raise this with any change that moves transcripts.
_VERSION = 1
_SERVICE = "offline_eval.engine.auxiliary.transcriber_service:TranscriberService"


@dataclass(frozen=True)
class Transcriber:
    name: str
    folder: Path
    stamps: Stamps
    sha256: str

    def __post_init__(self) -> None:
        if not all(map(importlib.util.find_spec, ("transformers", "torch"))):
            raise InputError(
                "`transcriber` needs transformers and torch. Install offline-eval with its extra, "
                "as in `pip install '.[transcriber]'`."
            )

    def known(self, clips: Iterable[Clip], journal: Journal) -> dict[Clip, str]:
        keys = self._keys(clips)
        found = journal.lookup(keys.values())
        return {clip: found[key] for clip, key in keys.items() if key in found}

    def transcribe(
        self, clips: Iterable[Clip], journal: Journal, threads: int, progress: Progress | None
    ) -> dict[Clip, str]:
        """Each clip alone, so that its transcript does not depend on the others."""
        keys = self._keys(clips)
        texts = self.known(keys, journal)
        if missing := [clip for clip in keys if clip not in texts]:
            with Worker(_SERVICE, self.folder, threads) as whisper:
                for done, clip in enumerate(missing):
                    if progress:
                        progress(f"{self.name}: transcribing", done, len(missing))
                    texts[clip] = whisper.call("transcribe", clip.path)
                    check_unchanged(self.stamps)
                    journal.commit({keys[clip]: texts[clip]})
        return texts

    def _keys(self, clips: Iterable[Clip]) -> dict[Clip, bytes]:
        base = ["transcript", _VERSION, self.sha256, version("transformers")]
        return {c: hashlib.sha256(json.dumps([*base, c.sha256]).encode()).digest() for c in clips}
