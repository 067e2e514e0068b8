"""Draw one reply, token by token, with its own random generator."""

import numpy as np

from offline_eval.engine.job import Sampling
from offline_eval.engine.llama.backend import Logits, ReplyVocabulary
from offline_eval.text.repetition import ends_in_loop
from offline_eval.values.request import Generation, before_stop

_BLOCK = 256


class Distribution:
    """The softmax of a row, with no top-k or min-p: they would narrow what dispersion measures."""

    def __init__(self, logits: Logits, temperature: float) -> None:
        self._best = int(logits.argmax())
        self._greedy = temperature == 0
        if not self._greedy:
            self._weights = logits - logits[self._best]
            if temperature != 1:
                self._weights /= np.float32(temperature)
            np.exp(self._weights, out=self._weights)
            # Block, then token: a running sum over the whole vocabulary is the slow part.
            self._blocks = np.add.reduceat(self._weights, np.arange(0, len(logits), _BLOCK))

    def draw(self, generator: np.random.Generator) -> int:
        if self._greedy:
            return self._best
        start = _BLOCK * _pick(self._blocks, generator)
        return start + _pick(self._weights[start : start + _BLOCK], generator)


def _pick(weights: Logits, generator: np.random.Generator) -> int:
    totals = weights.cumsum(dtype=np.float64)
    return int(totals.searchsorted(generator.random() * totals[-1], side="right"))


class Sample:
    def __init__(self, settings: Sampling, vocabulary: ReplyVocabulary) -> None:
        self.temperature = settings.temperature
        self.room = settings.max_tokens
        self._cut_loops = settings.cut_loops
        self._stop_at = settings.stop_at
        self._stopped_text: str | None = None
        self._vocabulary = vocabulary
        self._generator = np.random.default_rng(settings.seed)
        self._grammar = vocabulary.grammar(settings.grammar) if settings.grammar else None
        self._pieces: list[bytes] = []

    def advance(self, logits: Logits, distribution: Distribution) -> int | None:
        """Draw a token. Return it if it has to be decoded, or None if the reply is over."""
        token = distribution.draw(self._generator)
        # Testing the whole vocabulary is slow, so only a rejected draw pays for it.
        if self._grammar and not self._grammar.allowed([token])[0]:
            allowed = self._grammar.allowed(range(len(logits)))
            masked = np.where(allowed, logits, np.float32(-np.inf))
            token = Distribution(masked, self.temperature).draw(self._generator)
        if self._vocabulary.ends_reply(token):
            return None
        if self._grammar:
            self._grammar.accept(token)
        self._pieces.append(self._vocabulary.piece(token))
        if self._stop_at:
            text = self.reply().text
            kept = before_stop(text, self._stop_at)
            if kept != text:
                self._stopped_text = kept
                return None
        self.room -= 1
        if self._cut_loops and self.room <= len(self._pieces) and ends_in_loop(self.reply().text):
            self.room = 0
        return token if self.room > 0 else None

    def reply(self) -> Generation:
        if self._stopped_text is not None:
            return Generation(self._stopped_text)
        # A character may span tokens, so the bytes are decoded once, joined.
        return Generation(b"".join(self._pieces).decode(errors="replace"), self.room <= 0)
