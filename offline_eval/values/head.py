"""A head: linear weights that read an estimate of people's rating from a model's hidden states."""

import functools
import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from offline_eval.values.request import ModelInfo, Probe
from offline_eval.values.translations import Hypothesis, Language, LanguagePair

FORMAT = 3
# How gently an estimate nears the best rating, which it never passes.
_SOFTNESS = 0.1
_ROW_HASH_BYTES = 5


@dataclass(frozen=True)
class HeadPrompt:
    """A line with a reference or a note is left out where a translation has none."""

    # The user's message.
    question: str
    # The reply is written for the model: this, the translation, and the cue.
    opening: str
    cue: str


@dataclass(frozen=True)
class HeldOut:
    """Agreement with people on rows that the weights had not seen."""

    pair: str
    n: int
    tau_b: float | None
    acc_eq: float | None
    spa: float | None


@dataclass(frozen=True)
class Marker:
    """Weights that mark errors. Both matrices are little-endian float32."""

    # What each token's states are measured along.
    directions: bytes
    # From the measures around a token to its chance of lying in an error, and in a major one.
    mixing: bytes
    threshold: float
    # It marks only in these: there its marks held against people's, in texts that it had not seen.
    pairs: tuple[str, ...]
    # It marks only a text whose `root_penalty` is estimated to be above this.
    doubt: float | None = None

    @functools.cached_property
    def probe(self) -> Probe:
        return Probe(hashlib.sha256(self.directions).hexdigest()[:16], self.directions)


@dataclass(frozen=True)
class WrongScores:
    """Percentiles 1 to 99 of what translations with a major error scored, when held out."""

    strings: tuple[float, ...]
    sentences: tuple[float, ...]


@dataclass(frozen=True)
class Head:
    """It holds none of the text that it was fitted on."""

    format: int
    model: str
    sha256: str
    fingerprint: str
    quantization: str
    prompt: HeadPrompt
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
    marker: Marker | None = None
    wrong_scores: WrongScores | None = None
    # A `row_hash` for each translation that it was fitted on.
    fitted_rows: bytes = b""
    # The languages where people's ratings show that it tells wrong from right, or that it does not.
    works_in: tuple[str, ...] = ()
    fails_in: tuple[str, ...] = ()
    checksum: str = ""

    @functools.cached_property
    def _row_hashes(self) -> set[bytes]:
        starts = range(0, len(self.fitted_rows), _ROW_HASH_BYTES)
        return {self.fitted_rows[start : start + _ROW_HASH_BYTES] for start in starts}

    def was_fitted_on(self, hypothesis: Hypothesis) -> bool:
        return row_hash(hypothesis) in self._row_hashes

    def was_checked_on(self, languages: LanguagePair) -> bool:
        return self.learned and is_among(languages, [each.pair for each in self.held_out])

    @functools.cached_property
    def vector(self) -> np.ndarray:
        return np.frombuffer(self.weights, "<f4").astype(float)

    @functools.cached_property
    def hash(self) -> str:
        numbers = self.layers, self.lowest, self.best, self.gain, self.bias
        marker = self.marker.mixing if self.marker else b""
        return hashlib.sha256(repr(numbers).encode() + self.weights + marker).hexdigest()[:8]

    def is_for(self, model: ModelInfo) -> bool:
        same_checkpoint = bool(self.fingerprint) and self.fingerprint == model.fingerprint
        return self.sha256 == model.sha256 or same_checkpoint

    def estimate(self, root: float) -> float:
        return float(max(self.lowest, self.best - self.gain * penalty(root + self.bias)))


def row_hash(hypothesis: Hypothesis) -> bytes:
    texts = f"{hypothesis.source}\0{hypothesis.translation}"
    return hashlib.sha256(texts.encode(errors="replace")).digest()[:_ROW_HASH_BYTES]


def judged_language(pair: LanguagePair) -> Language:
    """The one that decides how well a model judges, since every model knows English."""
    return pair.source if pair.target.tag.partition("-")[0] == "en" else pair.target


def is_among(languages: LanguagePair, pairs: Collection[str]) -> bool:
    """What holds for a language is taken to hold for its regions."""
    general = "-".join(language.tag.partition("-")[0] for language in languages)
    return languages.tag in pairs or general in pairs


def root_penalty(ratings: np.ndarray, best: float) -> np.ndarray:
    """What the weights predict. The root keeps a few very bad ratings from ruling the fit."""
    return np.asarray(np.sqrt(best - ratings))


def penalty(root: float | np.ndarray) -> np.ndarray:
    return np.asarray((_SOFTNESS * np.logaddexp(0, np.asarray(root) / _SOFTNESS)) ** 2)
