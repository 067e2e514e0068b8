"""Terms that do not follow a glossary."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from offline_eval.checks.untranslated import HAN_OR_KANA

# Scripts with no spaces, and Korean, whose particles join the word.
_UNSPACED = f"{HAN_OR_KANA}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7af"
_TERM_START = re.compile(rf"(?<!\w)\S|[{_UNSPACED}]")
_REST_OF_WORD = re.compile(rf"[^\W\d{_UNSPACED}]*")
_ACCESS_KEY = re.compile(r"\([&_]\w\)|[&_](?=\w)")
_ENGLISH_ENDINGS = ("", "s", "es", "d", "ed", "ing")
_LONGEST_ENDING = 2


class _Term(NamedTuple):
    folded: str
    written: str
    allowed: Sequence[str]


class Glossary:
    """Each source term with its allowed translations. Case, accents and endings are free."""

    def __init__(self, terms: Mapping[str, Sequence[str]], from_english: bool) -> None:
        self._from_english = from_english
        self._by_start: dict[str, list[_Term]] = defaultdict(list)
        for written in sorted(terms, key=len, reverse=True):
            term = _Term(_folded(written), written, terms[written])
            self._by_start[term.folded[:2]].append(term)

    def faults(self, source: str, translation: str) -> list[str]:
        text = _folded(source)
        used = {}
        end = 0
        for match in _TERM_START.finditer(text):
            start = match.start()
            if start < end:  # the longest term counts, and none inside it
                continue
            by_two_letters = self._by_start.get(text[start : start + 2], [])
            for term in by_two_letters + self._by_start.get(text[start], []):
                if length := self._length_at(text, start, term.folded):
                    end = start + length
                    used[term.written] = term.allowed
                    break
        target = _folded(translation) if used else ""
        return [
            f"{written} should be {' or '.join(allowed)}"
            for written, allowed in used.items()
            # ON is a switch's position, and "on" is not.
            if (not written.isupper() or written in source)
            and not any(_holds(target, each) for each in allowed)
        ]

    def _length_at(self, text: str, start: int, term: str) -> int:
        forms = [term, term[:-1] + "ies"] if term.endswith("y") else [term]
        for form in forms:
            if not text.startswith(form, start):
                continue
            rest = _REST_OF_WORD.match(text, start + len(form))
            ending = rest[0] if rest and not re.match(f"[{_UNSPACED}]", form[-1]) else ""
            is_short = not self._from_english and len(term) > 3 and len(ending) <= _LONGEST_ENDING
            if is_short or ending in (_ENGLISH_ENDINGS if len(term) > 3 else ("", "s")):
                return len(form) + len(ending)
        return 0


def _holds(text: str, term: str) -> bool:
    """A long word may stand inside a compound, and a short one must start a word."""
    for word in _folded(term).split():
        unspaced = bool(re.match(f"[{_UNSPACED}]", word[-1]))
        stem = word if unspaced or len(word) <= 3 else word[: -2 if len(word) > 6 else -1]
        if not re.search(("" if unspaced or len(word) > 3 else r"(?<!\w)") + re.escape(stem), text):
            return False
    return True


def _folded(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", _ACCESS_KEY.sub("", text).casefold())
    bare = re.sub("[\u0300-\u036f]", "", decomposed)
    return " ".join(unicodedata.normalize("NFC", bare).split())
