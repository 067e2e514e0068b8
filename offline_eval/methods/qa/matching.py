"""What the strings alone say about a prediction, and the grades that this settles."""

import re
import unicodedata
from typing import NamedTuple

from offline_eval.methods.asking import is_unanswerable
from offline_eval.methods.qa.result import BY_PEOPLE
from offline_eval.values.dataset import CORRECT, INCORRECT, NOT_ATTEMPTED, Prediction

# A number keeps its sign, point and power, "C++" its pluses, and "O-" its minus.
# Han and kana go letter by letter.
_WORD = re.compile(
    r"(?<![\w-])-?(?:(?<!\.)\.)?\d+(?:[.,]\d+)*(?:\^-?\d+)?|[\u3040-\u30ff\u3400-\u9fff]|[+#%$€£<>=]"
    r"|(?<!\S)-(?=[$€£])|\b[a-z]{1,2}-(?![\w-])"
    r"|[^\s!-/:-@\[-`{-~\u2010-\u205e\u3000-\u30ff\u3400-\u9fff«»¿¡]+"
)
_DASH_AS_SIGN = re.compile(r"−|(?<![\w.])(?<!\d )[‐-—](?=[$€£]?\.?\d)")
_EXPONENT = re.compile("(?<=\\d)(?=[⁰¹²³⁴-⁹⁻])(?<![⁰¹²³⁴-⁹])")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_QUOTES = str.maketrans("‘’“”−–", "''\"\"--")
_ARTICLES = ("a", "an", "the")
# "s" is what a possessive leaves.
FILLERS = {*_ARTICLES, "of", "in", "on", "at", "to", "and", "by", "for", "s"}
_SHORT_WORDS = {"of", "on", "to", "by", "the", "and", "for", "yes", "no"}
_COPULAS = {"is", "are", "was", "were"}
_POLAR = {"yes", "no", "true", "false"}
# Words with which an answer can hold the gold, and yet deny it or offer a rival.
_DOUBT = set("not no t never neither nor or either rather instead unlike".split())

_DECLINES = re.compile(
    r"(?:\bnot|n['’]t|\bcannot|\bunable to)(?: (?:be|explicitly|directly|clearly))? "
    r"(?:know|sa[iy]|stat|mention|specif|provid|giv|contain|includ|hold|cover|answer|determin"
    r"|f[io]u?nd|list|tell|available|have (?:that|this|enough|any|the) )"
    r"|\bno (?:information|mention|answer)\b|^unknown\W*$",
    re.IGNORECASE,
)
_GUESSES = re.compile(r"\b(?:but|however|probably|likely|usually|typically|guess)\b", re.IGNORECASE)


class Match(NamedTuple):
    """The evidence for the grader, each from 0 to 1."""

    holds_gold: float
    holds_gold_doubtfully: float
    shared_words: float
    other_number: float


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", _EXPONENT.sub("^", text)).casefold()
    found = _WORD.findall(_without_separators(_DASH_AS_SIGN.sub("-", plain)))
    return found[1:] if len(found) > 1 and found[0] in _ARTICLES else found


def is_exact(prediction: Prediction) -> bool:
    return _undressed(prediction.text) in map(_undressed, prediction.question.answers)


def _undressed(text: str) -> str:
    """The text less only what cannot change its meaning. In doubt, the judge decides."""
    text = " ".join(text.translate(_QUOTES).split())
    text = re.sub(r"(?<=[^\s.])[.。]$|(?<=[^\W\d]{2})!$", "", text)  # but 5! is 120
    if wrapped := re.fullmatch(r"""(\*\*|["'])(.+?)\.?\1""", text):
        text = wrapped[2]
    text = re.sub(r"(?i)^the (?=[^\W\d])", "", _without_separators(text))
    text = re.sub(r"(?<=[^\W\d]{3})-(?=[^\W\d]{3})|(?<!\d), |, (?=\D|\d{4}\b)", " ", text)
    return re.sub(r"[^\W\d]+", _caseless, text)


def _caseless(match: re.Match[str]) -> str:
    """Symbols keep their case: mW and MW, Co and CO, mPa and MPa."""
    word = match[0]
    lower = match[0].lower()
    symbol = len(word) < 3 or (len(word) == 3 and word[1:] != lower[1:])
    return word if symbol and lower not in _SHORT_WORDS else lower


def _without_separators(text: str) -> str:
    return _THOUSANDS.sub(lambda match: match[0].replace(",", ""), text)


def contains_gold(prediction: Prediction) -> bool:
    said = f" {' '.join(words(prediction.text))} "
    golds = filter(None, map(words, prediction.question.answers))
    return any(f" {' '.join(gold)} " in said for gold in golds)


def is_unsupported(prediction: Prediction) -> bool:
    """Whether the answer has no word of any gold, beyond those that the question has too."""
    golds = [words(answer) for answer in prediction.question.answers]
    if any(not gold or gold[0] in _POLAR for gold in golds):  # "It is." holds no "yes"
        return False
    asked = set(words(prediction.question.text))
    said = set(words(prediction.text))
    return not any(said & (set(gold) - asked - FILLERS or set(gold)) for gold in golds)


def restates_question(prediction: Prediction) -> bool:
    """To pick one of the question's few words, or one of its alternatives, is an answer."""
    said = set(words(prediction.text)) - FILLERS - _COPULAS
    asked = set(words(prediction.question.text)) - FILLERS - _COPULAS
    most = len(said) > max(1, len(asked) / 2)
    return most and said <= asked and "or" not in asked and is_unsupported(prediction)


def picks_from_question(prediction: Prediction) -> bool:
    """As "Insulin" does, to "Which organ makes insulin?". A list of choices is another matter."""
    said = set(words(prediction.text)) - FILLERS - _COPULAS
    asked = set(words(prediction.question.text))
    offers_choices = "or" in asked or re.search(r"[:,]", prediction.question.text)
    return bool(said) and said <= asked and not offers_choices and is_unsupported(prediction)


def match(prediction: Prediction) -> Match:
    asked = set(words(prediction.question.text))
    golds = [set(words(answer)) for answer in prediction.question.answers]
    said = set(words(prediction.text))
    contained = contains_gold(prediction)
    if (said - set().union(*golds)) & _DOUBT:
        return Match(0, float(contained), 0, 0)
    # Words that only echo the question show nothing.
    new = said - asked - FILLERS
    wanted = [gold - asked - FILLERS or gold for gold in golds]
    shared = max(len(new & gold) / max(1, min(len(new), len(gold))) for gold in wanted)
    gold_numbers = set().union(*map(_numbers, wanted))
    rival = bool(gold_numbers and _numbers(new) - gold_numbers and not contained)
    return Match(float(contained), 0, shared, float(rival))


def _numbers(found: set[str]) -> set[str]:
    return {number[0] for word in found if (number := re.match(r"-?\d[\d.]*", word))}


class Grade(NamedTuple):
    grade: str
    decided_by: str
    judge_probabilities: dict[str, float] | None = None
    certainty: float | None = None


def by_people(prediction: Prediction) -> Grade | None:
    if prediction.human is None:
        return None
    not_correct = INCORRECT if prediction.text else NOT_ATTEMPTED
    return Grade(prediction.human or not_correct, BY_PEOPLE)


def by_wording(prediction: Prediction) -> Grade | None:
    if restates_question(prediction):
        return Grade(NOT_ATTEMPTED, "restates the question")
    if is_unanswerable(prediction.question.answers):
        return _by_declining(prediction)
    if picks_from_question(prediction):
        return Grade(INCORRECT, "echoes the question")
    return None


def _by_declining(prediction: Prediction) -> Grade | None:
    """In doubt, the judge decides."""
    numbers = set(re.findall(r"\d+", prediction.text))
    gives_number = bool(numbers - set(re.findall(r"\d+", prediction.question.text)))
    guesses = _GUESSES.search(prediction.text)
    if not _DECLINES.search(prediction.text):
        return Grade(INCORRECT, "answers anyway") if gives_number else None
    if not guesses:
        return Grade(CORRECT, "declines")
    return Grade(INCORRECT, "answers anyway") if gives_number else None
