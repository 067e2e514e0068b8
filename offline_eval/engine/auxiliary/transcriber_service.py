"""The worker's side of Whisper. The worker has set HF_HUB_OFFLINE by now."""

from pathlib import Path

import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from offline_eval.errors import InputError
from offline_eval.values.sound import samples


class TranscriberService:
    def __init__(self, folder: Path, threads: int) -> None:
        torch.set_num_threads(threads)
        try:
            self._processor = WhisperProcessor.from_pretrained(folder, local_files_only=True)
            self._model = WhisperForConditionalGeneration.from_pretrained(
                folder, local_files_only=True, use_safetensors=True, dtype=torch.float32
            )
        except Exception as error:  # a damaged folder fails in any of several libraries
            reason = str(error).partition("\n")[0]
            raise InputError(
                f"Cannot load Whisper from {folder}: {reason}. Fetch it again, whole."
            ) from None

    def transcribe(self, path: Path) -> str:
        extractor = self._processor.feature_extractor
        sound = samples(path, extractor.sampling_rate)
        # Whisper hears 30 seconds. Past that it moves its window along by its own timestamps.
        long = len(sound) > extractor.n_samples
        inputs = extractor(
            sound,
            sampling_rate=extractor.sampling_rate,
            truncation=False,
            padding="longest" if long else "max_length",
            return_attention_mask=True,
            return_tensors="pt",
        )
        multilingual = getattr(self._model.generation_config, "is_multilingual", False)
        task = {"task": "transcribe"} if multilingual else {}
        with torch.inference_mode():
            tokens = self._model.generate(**inputs, **task, return_timestamps=long)
        return str(self._processor.batch_decode(tokens, skip_special_tokens=True)[0]).strip()
