"""What the strings alone say about a prediction."""

import re
import unicodedata

from offline_eval.values.questions import Prediction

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
_RIVALS = {"or", "either", "oder", "ou"}
_DOUBT = _RIVALS | set("not no t never neither nor rather instead unlike".split())


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", _EXPONENT.sub("^", text)).casefold()
    found = _WORD.findall(_without_separators(_DASH_AS_SIGN.sub("-", plain)))
    return found[1:] if len(found) > 1 and found[0] in _ARTICLES else found


def is_exact(prediction: Prediction) -> bool:
    return undressed(prediction.text) in map(undressed, prediction.question.answers)


def undressed(text: str) -> str:
    """The text less only what cannot change its meaning. In doubt, the judge decides."""
    text = " ".join(text.translate(_QUOTES).split())
    text = re.sub(r"(?<=[^\s.])[.。]$|(?<=[^\W\d]{2})!$", "", text)  # but 5! is 120
    if wrapped := re.fullmatch(r"""(\*\*|["'])(.+?)\.?\1""", text):
        text = wrapped[2]
    text = re.sub(r"(?i)^the (?=[^\W\d])", "", text)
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


def shared_words(prediction: Prediction) -> float:
    """From 0 to 1. Words that only echo the question show nothing, nor do any beside a denial."""
    asked = set(words(prediction.question.text))
    golds = [set(words(answer)) for answer in prediction.question.answers]
    said = set(words(prediction.text))
    if (said - set().union(*golds)) & _DOUBT:
        return 0
    new = said - asked - FILLERS
    wanted = [gold - asked - FILLERS or gold for gold in golds]
    return max(len(new & gold) / max(1, min(len(new), len(gold))) for gold in wanted)


def echoes_question(prediction: Prediction) -> bool:
    """As "Insulin" does, to "Which organ makes insulin?". A judge may credit it with the gold."""
    golds = [set(words(answer)) for answer in prediction.question.answers]
    said = set(words(prediction.text)) - FILLERS - _COPULAS
    if any(gold & (said | _POLAR) for gold in golds):
        return False
    return said <= set(words(prediction.question.text))


def offers_rival(prediction: Prediction) -> bool:
    """As "Paris, or perhaps Lyon" does. A judge sees the gold in it, and passes it."""
    question = prediction.question
    own = set(words(" ".join([question.text, *question.answers])))
    said = words(prediction.text)
    golds = set(words(" ".join(question.answers))) - FILLERS
    beside = (
        said[max(0, at - 1) : at + 3] for at, word in enumerate(said) if word in _RIVALS - own
    )
    return any(golds.intersection(near) for near in beside)


def lacks_a_part(prediction: Prediction) -> bool:
    """As "a passport" does, where the gold is "passport and proof of address"."""
    said = set(words(prediction.text))

    def is_partial(gold: str) -> bool:
        parts = [set(words(part)) - FILLERS for part in re.split(r" (?:and|und|et) ", gold)]
        return {bool(part & said) for part in parts if part} == {True, False}

    return all(map(is_partial, prediction.question.answers))
