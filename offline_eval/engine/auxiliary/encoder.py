"""Sentence vectors, from an encoder in a worker process."""

import importlib.util
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from offline_eval.errors import InputError
from offline_eval.results.notice import Notice, notice
from offline_eval.worker import Worker


def check_encoder_installed() -> None:
    if importlib.util.find_spec("sentence_transformers") is None:
        raise InputError(
            "This embedding needs sentence-transformers. Install offline-eval with its extra, "
            "as in `pip install '.[encoder]'`, or use `embeddings='rss'`."
        )


def encode(
    folder: Path, texts: Iterable[str], threads: int
) -> tuple[dict[str, np.ndarray], list[Notice]]:
    """Each distinct text's vector, and a warning if the encoder could not read all of one."""
    distinct = sorted(set(texts))
    with Worker(
        "offline_eval.engine.auxiliary.encoder_service:EncoderService", folder, threads
    ) as worker:
        vectors, too_long, window = worker.call("encode", distinct)
    text = (
        f"{too_long} of {len(distinct)} distinct texts are longer than the encoder's {window} "
        "tokens. It read only their start."
    )
    notices = [notice("unread", text, count=too_long)] if too_long else []
    return dict(zip(distinct, vectors, strict=True)), notices
