"""A head: linear weights that read an estimate of people's rating from a model's hidden states."""

import functools
import hashlib
from dataclasses import dataclass
from typing import Literal

import numpy as np

from offline_eval.values.request import ModelInfo

FORMAT = 1
# How gently an estimate nears the best rating, which it never passes.
_SOFTNESS = 0.1


@dataclass(frozen=True)
class HeldOut:
    """Agreement with people on rows that the weights had not seen."""

    pair: str
    n: int
    tau_b: float | None
    acc_eq: float | None
    spa: float | None


@dataclass(frozen=True)
class Head:
    """It holds none of the text that it was fitted on."""

    format: int
    model: str
    sha256: str
    fingerprint: str
    quantization: str
    prompt_hash: str
    reference: bool
    layers: tuple[int, ...]
    scale: Literal["MQM", "rating"]
    lowest: float
    best: float
    rows: int
    pairs: tuple[str, ...]
    held_out: tuple[HeldOut, ...]
    # False where cross-validation found it no better than chance.
    learned: bool
    gain: float
    bias: float
    # Little-endian float32: one for each feature.
    weights: bytes

    @functools.cached_property
    def vector(self) -> np.ndarray:
        return np.frombuffer(self.weights, "<f4").astype(float)

    @functools.cached_property
    def hash(self) -> str:
        numbers = self.layers, self.lowest, self.best, self.gain, self.bias
        return hashlib.sha256(repr(numbers).encode() + self.weights).hexdigest()[:8]

    def is_for(self, model: ModelInfo) -> bool:
        same_checkpoint = bool(self.fingerprint) and self.fingerprint == model.fingerprint
        return self.sha256 == model.sha256 or same_checkpoint

    def estimate(self, root: float) -> float:
        return float(max(self.lowest, self.best - self.gain * penalty(root + self.bias)))


def root_penalty(ratings: np.ndarray, best: float) -> np.ndarray:
    """What the weights predict. The root keeps a few very bad ratings from ruling the fit."""
    return np.asarray(np.sqrt(best - ratings))


def penalty(root: float | np.ndarray) -> np.ndarray:
    return np.asarray((_SOFTNESS * np.logaddexp(0, np.asarray(root) / _SOFTNESS)) ** 2)
