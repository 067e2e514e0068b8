"""The worker's side of a sentence encoder. The worker has set HF_HUB_OFFLINE by now."""

from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from offline_eval.errors import InputError


class EncoderService:
    def __init__(self, folder: Path, threads: int) -> None:
        torch.set_num_threads(threads)
        try:
            self._model = SentenceTransformer(
                str(folder), device="cpu", local_files_only=True, trust_remote_code=False
            )
        except Exception as error:  # a damaged folder fails in any of several libraries
            reason = str(error).partition("\n")[0]
            raise InputError(
                f"Cannot load the encoder in {folder}: {reason}. Fetch it again, whole."
            ) from None

    def encode(self, texts: list[str]) -> tuple[np.ndarray, int, int]:
        window = self._model.max_seq_length
        tokens = self._model.tokenizer(texts, verbose=False)["input_ids"]
        vectors = self._model.encode(texts, show_progress_bar=False)
        return np.asarray(vectors), sum(len(each) > window for each in tokens), window
