"""What check-judge found for a model, a prompt and a language pair. It holds no user text."""

import json
from pathlib import Path
from typing import cast

from offline_eval.results.record import Detection
from offline_eval.storage import home, write_whole
from offline_eval.text.names import short_hash

FORMAT = 1


def store_verdict(subject: dict[str, str], pooled: Detection) -> None:
    """Keep the verdict with the most trials behind it."""
    earlier = stored_verdict(subject)
    if earlier is None or earlier["n"] <= pooled["n"]:
        path = _path(subject)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps({"format": FORMAT, "subject": subject, "verdict": pooled}))


def stored_verdict(subject: dict[str, str]) -> Detection | None:
    try:
        content = json.loads(_path(subject).read_bytes())
        return cast(Detection, content["verdict"]) if content["format"] <= FORMAT else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _path(subject: dict[str, str]) -> Path:
    return home() / "verdicts" / f"{short_hash(json.dumps(subject, sort_keys=True))}.json"
