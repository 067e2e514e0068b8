"""Measured speeds, kept for each file and machine, so that a dry run seldom loads a model."""

import contextlib
import json
import platform
from collections.abc import Callable, Sequence

from offline_eval.engine.build import build_name
from offline_eval.engine.cores import cpu_flags, default_threads
from offline_eval.engine.process import ModelProcess
from offline_eval.storage import home, write_whole
from offline_eval.text.names import short_hash

FORMAT = 1


def remembered(
    process: ModelProcess, work: object, measure: Callable[[], Sequence[float]], anew: bool = False
) -> tuple[float, float]:
    """The two figures that `measure` gave for this `work`, on an earlier day if possible."""
    settings = process.settings
    machine = [
        platform.node(),
        cpu_flags(),
        build_name().name,
        settings.threads or default_threads(),
    ]
    subject = json.dumps([process.info.sha256, work, machine, settings.signature()])
    path = home() / "speeds" / f"{short_hash(subject)}.json"
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        first, second = stored["figures"]
        if not anew and stored["format"] == FORMAT and min(first, second) > 0:
            return first, second
    first, second = measure()
    with contextlib.suppress(OSError):  # a read-only home only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps({"format": FORMAT, "figures": [first, second]}))
    return first, second
