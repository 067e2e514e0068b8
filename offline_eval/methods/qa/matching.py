"""What the strings alone say about a prediction."""

import re
import unicodedata
from typing import NamedTuple

from offline_eval.dataset import Prediction

# A number keeps its sign and its point, and "C++" its pluses. Han and kana go letter by letter.
_WORD = re.compile(
    r"(?<![\w-])-?\d+(?:[.,]\d+)*|[\u3040-\u30ff\u3400-\u9fff]|[+#%$€£<>=]"
    r"|[^\s!-/:-@\[-`{-~\u2010-\u205e\u3000-\u30ff\u3400-\u9fff«»¿¡]+"
)
_ARTICLES = ("a", "an", "the")
# "s" is what a possessive leaves.
_FILLERS = {*_ARTICLES, "of", "in", "on", "at", "to", "and", "by", "for", "s"}
_COPULAS = {"is", "are", "was", "were"}
_POLAR = {"yes", "no", "true", "false"}
# Words with which an answer can hold the gold, and yet deny it or offer a rival.
_DOUBT = {
    "not",
    "no",
    "t",
    "never",
    "neither",
    "nor",
    "or",
    "either",
    "rather",
    "instead",
    "unlike",
}


class Match(NamedTuple):
    """The evidence for the grader, each from 0 to 1."""

    holds_gold: float
    holds_gold_doubtfully: float
    shared_words: float
    other_number: float


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    found = _WORD.findall(re.sub(r"(?<=\d),(?=\d{3}\b)", "", plain))
    return found[1:] if len(found) > 1 and found[0] in _ARTICLES else found


def is_exact(prediction: Prediction) -> bool:
    said = words(prediction.text)
    if not said:
        return prediction.text in prediction.question.answers
    return any(said == words(answer) for answer in prediction.question.answers)


def contains_gold(prediction: Prediction) -> bool:
    said = f" {' '.join(words(prediction.text))} "
    golds = filter(None, map(words, prediction.question.answers))
    return any(f" {' '.join(gold)} " in said for gold in golds)


def is_unsupported(prediction: Prediction) -> bool:
    """Whether the answer has no word of any gold, beyond those that the question has too."""
    golds = [words(answer) for answer in prediction.question.answers]
    if any(not gold or gold[0] in _POLAR for gold in golds):  # "It is." holds no "yes"
        return False
    asked, said = set(words(prediction.question.text)), set(words(prediction.text))
    return not any(said & (set(gold) - asked - _FILLERS or set(gold)) for gold in golds)


def restates_question(prediction: Prediction) -> bool:
    said = set(words(prediction.text))
    new = said - set(words(prediction.question.text)) - _FILLERS - _COPULAS
    return bool(said - _FILLERS - _COPULAS) and not new and is_unsupported(prediction)


def match(prediction: Prediction) -> Match:
    asked = set(words(prediction.question.text))
    golds = [set(words(answer)) for answer in prediction.question.answers]
    said = set(words(prediction.text))
    contained = contains_gold(prediction)
    if (said - set().union(*golds)) & _DOUBT:
        return Match(0, float(contained), 0, 0)
    # Words that only echo the question show nothing.
    new = said - asked - _FILLERS
    wanted = [gold - asked - _FILLERS or gold for gold in golds]
    shared = max(len(new & gold) / max(1, min(len(new), len(gold))) for gold in wanted)
    gold_numbers = set().union(*map(_numbers, wanted))
    rival = bool(gold_numbers and _numbers(new) - gold_numbers and not contained)
    return Match(float(contained), 0, shared, float(rival))


def _numbers(found: set[str]) -> set[str]:
    return {number[0] for word in found if (number := re.match(r"-?\d[\d.]*", word))}
