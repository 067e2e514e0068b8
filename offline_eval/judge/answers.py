"""Read a score from a judge's free reply. A reply that could mean two things gives None."""

import re
import unicodedata

from offline_eval.judge.mqm import mqm_score, parse_errors
from offline_eval.judge.prompt import CLASSES, Scale, scale_of
from offline_eval.text.thinking import without_thinking

_NUMBER_WORDS = {
    word: str(value)
    for value, words in enumerate(
        [
            "zero",
            "one ein einen eins un une una uno 一",
            "two zwei deux dos 二 两 兩",
            "three drei trois tres 三",
            "four vier quatre cuatro 四",
            "five fünf cinq cinco 五",
        ]
    )
    for word in words.split()
}
_NUMBER_WORD = re.compile(rf"(?<![a-zà-ÿ])({'|'.join(_NUMBER_WORDS)})(?![a-zà-ÿ])", re.IGNORECASE)
_STAR_SIGNS = re.compile(r"(?:[★⭐🌟]\ufe0f? ?)+")
_SCORE_WORDS = re.compile(
    r"scor|rating|\brat(?:e|ed|es)\b|\bgiv|\bgrad|assign|award|deserv|scale|stars|overall|"
    r"bewert|punkt|评分|得分|分数",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![A-Za-z\d.,/])([-−]?)(\d*[.,]?\d+)")
_RANGE = re.compile(r"%? *(?:stars? *)?(?:[-–—~]|to\b|or\b|and\b|bis\b|到|至) *\d", re.IGNORECASE)
_OUT_OF = re.compile(r" *(?:stars? *|points? *)?\(?(?:/|out of|of|von) *(\d+)", re.IGNORECASE)
_STAR_UNIT = re.compile(r"[ -]*(?:stars?\b|sterne?\b|étoiles?|estrellas?|[颗顆つ]?星|★|⭐)", re.I)
_POINT_UNIT = re.compile(r" *(?:%(?! *of\b)|points?\b|分)", re.IGNORECASE)
# A number that goes on with a small word counts something else: "2 errors".
_CLAUSE_ENDS = re.compile(r" *(?:$|\n|[^\w\s%]|[A-Z]|(?:because|as|since|for|due|on)\b)")
_NEGATION = re.compile(
    r"\b(?:not|\w+n t|no|never|hardly|near|nearly|almost|than|from)(?: \w+){0,2} $"
)


def parse_gemba_answer(prompt: str, text: str) -> float | None:
    """The score in a judge's reply, or None where it holds no single valid one.

    `prompt` is "meaning", "da" or "sqm" (0 to 100), "stars" (1 to 5), "classes" (0 to 4) or
    "mqm" (-25 to 0).
    """
    scale = scale_of(prompt)
    if prompt == "mqm":
        errors = parse_errors(text)
        return None if errors is None else mqm_score(errors)
    answer = unicodedata.normalize("NFKC", without_thinking(text).replace("½", ".5"))
    if prompt == "classes":
        return _parse_class(answer)
    score = _parse_stars(answer, scale) if prompt == "stars" else _first_score(answer, scale)
    return score if score is not None and scale.lowest <= score <= scale.highest else None


def _parse_stars(answer: str, scale: Scale) -> float | None:
    if asterisks := re.fullmatch(r"(?:stars: *)?((?:\* ?)+)\.?", answer, re.IGNORECASE):
        return float(asterisks[1].count("*"))
    answer = _NUMBER_WORD.sub(lambda word: _NUMBER_WORDS.get(word[0].lower(), word[0]), answer)
    answer = re.sub(r"(\d)(?: stars?)?[ -]and[ -]a[ -]half", r"\1.5", answer, flags=re.IGNORECASE)
    answer = re.sub(r"(?<=\d) ?[★⭐]\ufe0f?(?![★⭐☆])", " stars", answer)
    answer = _STAR_SIGNS.sub(lambda run: f" {len(re.findall('[★⭐🌟]', run[0]))} stars ", answer)
    return _first_score(answer.replace("stars .5", ".5 stars").replace(" .5", ".5"), scale)


def _first_score(answer: str, scale: Scale) -> float | None:
    whole_scale = rf"(?<![\d.])[01] *(?:\([^)]*\) *)?(?:[-–]|to|and) *{scale.highest}\b(?: stars)?"
    answer = re.sub(r"[*_`#]", "", answer)
    answer = re.sub(rf"{whole_scale}|\(out of {scale.highest}\)", "scale", answer, flags=re.I)
    in_stars = scale.highest == 5
    unit = _STAR_UNIT if in_stars else _POINT_UNIT
    other_unit = _POINT_UNIT if in_stars else _STAR_UNIT
    for number in _NUMBER.finditer(answer):
        before = answer[max(0, number.start() - 200) : number.start()]
        after = answer[number.end() :]
        sentence = re.split(r"[.!?]\s", before)[-1]
        line = before.rpartition("\n")[2]
        opens_line = not re.search(r"\w", line)
        if opens_line and number[2] in ("1", "2", "3") and re.match(r"[.)] +\w", after):
            continue  # a numbered list
        announced = opens_line or bool(_SCORE_WORDS.search(sentence))
        if announced and (_RANGE.match(after) or other_unit.match(after)):
            return None
        if out_of := _OUT_OF.match(after):
            if out_of[1] == str(scale.highest):
                return _value(number)
            if announced:
                return None
        elif _RANGE.match(after):
            return None
        elif unit.match(after) or (announced and _CLAUSE_ENDS.match(after)):
            return None if re.search(r"\b(?:not|n't) (?:\w+ ){0,3}$", line) else _value(number)
    return None


def _value(number: re.Match[str]) -> float | None:
    if number[1] or re.search(r",\d{3}", number[2]):
        return None
    value = float(number[2].replace(",", "."))
    return None if 0 < value < 1 else value  # 0.85 may be 85, or nearly nothing


def _parse_class(answer: str) -> float | None:
    words = _plain_words(answer)
    found = sorted(
        (match.start(), match.end(), value)
        for value, label in enumerate(CLASSES)
        for match in re.finditer(rf"\b{_plain_words(label)}\b", words)
        if not _NEGATION.search(words[max(0, match.start() - 60) : match.start()])
    )
    if not found:
        return None
    (start, end, value), *others = found
    leads = words[:start] in ("", "class ") and not any(other[0] - end < 5 for other in others)
    return float(value) if leads or all(other[2] == value for other in others) else None


def _plain_words(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.casefold())
    return " ".join(word for word in words if word not in ("with", "but", "and", "is", "only"))
