"""Read which option a free reply picks. A reply that could be read two ways picks none."""

import re
import unicodedata
from collections.abc import Sequence

from offline_eval.text.thinking import without_thinking
from offline_eval.values.questions import LETTERS

# "A dog" and "I think" start with no option's letter, but "A because" does.
_LETTER = r"(?:[B-HJ-Z]|[AI](?! +(?!is\b|because\b|or\b|and\b)[\w\"']))(?![\w'’#+-]|\.\w)"
_BARE = re.compile(r"\W*([A-Za-z])\W*")
_LEADING = re.compile(r"\W*([A-Z])(?:[.):\]]\s|(?=\s*\n)|,\s|\s+[-–(]|\s+(?:is|because)\b)")
_ANNOUNCED = re.compile(
    r"(?i:\b(?:answer|option|choice|letter|choose|pick|it is|it's)\b(?:\W+(?:is|would be))?"
    rf"(?:\W+option)?\W*)({_LETTER})"
)
_FINAL = re.compile(
    rf"(?i:\b(?:answer|choose|pick)\b(?:\W+(?:is|would be))?(?:\W+option)?\W*){_LETTER}"
)
# A small letter counts where no word could stand.
_SMALL_LETTER = re.compile(
    r"(?i)(^\W*(?=.[.):])|\b(?:answer|option|choice|letter|choose|pick)\b"
    r"(?:\W+(?:is|would be))?\W+)"
    r"([a-z])(?=[).:,]\s|[).!]*[ \t]*(?:\n|$)| +because\b)"
)
_SECOND_THOUGHT = re.compile(
    r"(?i)\b(?:wait|actually|correction|sorry|oops|instead|on (?:second thought|reflection)"
    r"|chang\w+ my|i meant?)\b"
)
_AFFIRMED = re.compile(r"(?i)\b(?:right|correct|better|best|answer|go with|final)\b")
_RIVALS = re.compile(r"\b[A-Z]\b[.)]?\s*(?:,|/|&|or|and)\s*(?:option\s+)?\(?[A-Z]\b(?! +[a-z])")
_SENTENCE_END = re.compile(r"[.!?]\s+|\n")
_LISTED = re.compile(r"(?:^|\s)\(?([A-Z])[.)]\s", re.MULTILINE)
_DENIAL = re.compile(
    r"\b(?:not|no|neither|none|cannot|unable|incorrect|wrong|out|eliminat\w+|exclud\w+|reject\w*"
    r"|unlikely|false|impossible|never|discard\w*)\b|n['’]t\b",
    re.IGNORECASE,
)
# LaTeX around a letter, as in $\boxed{\text{C}}$.
_MARKUP = re.compile(r"[*`]|\\(?:boxed|text\w*|math\w+)")
# "Answer:" in other languages. Only what ends in a colon is taken for it.
_ANSWER_LABEL = re.compile(
    r"(?i)(?:答案|答え|回答|正解|정답|\b(?:antwort|réponse|respuesta|resposta|risposta|ответ))"
    r"(?: ?:|是|为|は) ?"
)


def parse_choice(reply: str, options: Sequence[str]) -> int | None:
    """The index of the option that the reply settles on, by its letter or by its words."""
    text = _normalized(without_thinking(reply))
    text = _ANSWER_LABEL.sub(" Answer: ", _MARKUP.sub("", text)).strip()
    text = _SMALL_LETTER.sub(lambda match: match[1] + match[2].upper(), text)
    if finals := list(_FINAL.finditer(text)):
        # From the sentence of the last one, so that "I do not think" stays with it.
        ends = _SENTENCE_END.finditer(text, 0, finals[-1].start())
        start = max((end.end() for end in ends), default=0)
        if len(finals) > 1 and start <= finals[-2].start():
            start = finals[-1].start()
        text = text[start:]
    picked = _first_pick(text, options)
    return None if picked is None or _is_revised(text, picked, options) else picked


def _is_revised(text: str, picked: int, options: Sequence[str]) -> bool:
    """Whether a later clause turns to another option."""
    spelled = list(map(_words, options))
    doubting = False
    for clause in re.split(r"(?<=[.!?;,…])\s+|\n", text)[1:]:
        doubting = doubting or bool(_SECOND_THOUGHT.search(clause))
        others = {LETTERS.index(letter) for letter in re.findall(rf"\b{_LETTER}", clause)}
        others = {*others, *_named(_words(clause), spelled)} & set(range(len(options))) - {picked}
        affirmed = _AFFIRMED.search(clause) or _BARE.fullmatch(clause)
        if others and (doubting or (affirmed and not _DENIAL.search(clause))):
            return True
    return False


def _first_pick(text: str, options: Sequence[str]) -> int | None:
    letters = LETTERS[: len(options)]
    if (bare := _BARE.fullmatch(text)) and bare[1].upper() in letters:
        return letters.index(bare[1].upper())
    spelled = [_words(option) for option in options]
    if _words(text).strip() and spelled.count(_words(text)) == 1:
        return spelled.index(_words(text))
    if _RIVALS.search(text) or len(set(_LISTED.findall(text)) & set(letters)) > 1:
        return None
    found = _LEADING.match(text) or _ANNOUNCED.search(text)
    # Reasons may follow the pick and speak of other options, so only its sentence is read.
    start = found.end() if found else 0
    stop = re.compile(r"(?<=\w\w)[.!?]\s|\n|\bbecause\b|, not\b").search(text, start)
    sentence = _words(text[: stop.start() if stop and found else None])
    named = _named(sentence, spelled)
    for index in named:
        sentence = sentence.replace(spelled[index], " ")
    if _DENIAL.search(sentence.replace("n t ", "n't ")):
        return None
    if not found:
        return named[0] if len(named) == 1 else None
    if found[1] not in letters:
        return None
    picked = letters.index(found[1])
    if _is_only_discussed(found, text):
        return None
    named = _named(_words(text[start : stop.start() if stop else None]), spelled)
    return picked if not named or picked in named else None


def _is_only_discussed(found: re.Match[str], text: str) -> bool:
    """The words after "Option B" may reject it. Beside another letter, that cannot be told."""
    before = text[: found.start(1)]
    is_subject = re.fullmatch(r"(?i)\W*(?:(?:option|choice|letter)\W*)?", before)
    rest = re.split(r"[.!?;\n]", text[found.end(1) :], maxsplit=1)[0]
    goes_on = re.match(r"\)? +(?!because\b)[a-z]", rest) and not _AFFIRMED.search(rest)
    others = set(re.findall(rf"\b{_LETTER}", text)) - {found[1]}
    return bool(is_subject and goes_on and others)


def _named(sentence: str, spelled: list[str]) -> list[int]:
    """The options in the sentence, but not "York" where it is only part of "New York"."""
    named = []
    for index in sorted(range(len(spelled)), key=lambda index: -len(spelled[index])):
        # A lone "a" or "I" is a word far more often than it is an option.
        if spelled[index].strip() not in ("", "a", "i") and spelled[index] in sentence:
            named.append(index)
            sentence = sentence.replace(spelled[index], " | ")
    return named


def _words(text: str) -> str:
    plain = _normalized(text).casefold()
    words = re.findall(
        r"[<>≤≥≠]|(?<!\w)-?(?:(?<!\.)\.)?\d+(?:[.,^/]\d+)*|[\u3040-\u9fff]|[^\W\u3040-\u9fff]+[+#]*",
        plain,
    )
    return f" {' '.join(words)} "


def _normalized(text: str) -> str:
    """NFKC alone would make 102 of 10², and leave a dash that is a minus sign."""
    marked = re.sub("(?<=[0-9])(?=[⁰¹²³⁴-⁹⁻])", "^", text)
    return re.sub(r"−|(?<!\w)–(?=\d)", "-", unicodedata.normalize("NFKC", marked))
