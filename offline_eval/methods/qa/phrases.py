"""How much of a sentence is put in phrases that its passage does not have."""

import itertools

from offline_eval.methods.qa.matching import words

_STEM = 5
# Added to a sentence's words, since a few new words show less than many.
_SHORTNESS = 3
# A reply with fewer of the passage's words may be in another language, where all are new.
_LEAST_SHARED_WORDS = 0.25
_MOST_OF_A_TRANSLATION = 0.5


class Phrases:
    """The pairs of words that stand side by side or one apart, in either order."""

    def __init__(self, *texts: str) -> None:
        self._words: set[str] = set()
        self._pairs: set[frozenset[str]] = set()
        for stems in map(_stems, texts):
            self._words.update(stems)
            self._pairs.update(map(frozenset, itertools.pairwise(stems)))
            self._pairs.update(map(frozenset, zip(stems, stems[2:], strict=False)))

    def new_share(self, sentence: str, reply: str) -> float:
        stems = _stems(sentence)
        new = sum(frozenset(pair) not in self._pairs for pair in itertools.pairwise(stems))
        share = new / (len(stems) + _SHORTNESS)
        return min(share, _MOST_OF_A_TRANSLATION) if self._may_be_translated(reply) else share

    def _may_be_translated(self, reply: str) -> bool:
        stems = _stems(reply)
        return sum(each in self._words for each in stems) < _LEAST_SHARED_WORDS * len(stems)


def _stems(text: str) -> list[str]:
    return [word[:_STEM] for word in words(text) if len(word) > 3 or word[-1].isdigit()]
