"""Decode an audio file of any sample rate and channel count."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from offline_eval.errors import InputError

MAX_CLIP_SECONDS = 3600
# With the length, these bound the memory that a clip can take.
_RATES = range(1000, 384_001)
_MAX_FRAMES = MAX_CLIP_SECONDS * 48_000
_BLOCK_FRAMES = 65_536


def check_sound(path: Path) -> None:
    """Decode the whole file, since damage can lie behind a good header."""
    if not sum(len(block) for block, _ in _mono_blocks(path)):
        raise InputError(f"{path} holds no sound")


def samples(path: Path, rate: int) -> np.ndarray:
    """One channel of 32-bit floats at `rate`."""
    from scipy.signal import resample_poly

    blocks, rates = zip(*_mono_blocks(path), strict=True)
    return np.ascontiguousarray(resample_poly(np.concatenate(blocks), rate, rates[0]), np.float32)


def _mono_blocks(path: Path) -> Iterator[tuple[np.ndarray, int]]:
    try:
        # Opened here, because libsndfile cannot open every name that Python can.
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            if sound.samplerate not in _RATES:
                raise InputError(f"{path} has a sample rate of {sound.samplerate} Hz")
            room = min(_MAX_FRAMES, MAX_CLIP_SECONDS * sound.samplerate)
            while len(block := sound.read(_BLOCK_FRAMES, "float32", always_2d=True)):
                room -= len(block)
                if room < 0:
                    raise InputError(f"{path} is longer than an hour, or as large as one at 48 kHz")
                if not np.isfinite(block).all():
                    raise InputError(f"{path} holds samples that are not numbers")
                yield block.mean(axis=1), sound.samplerate
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})") from None
    except soundfile.SoundFileError:
        raise InputError(f"{path} is damaged, or is not WAV, FLAC, Ogg or MP3") from None
