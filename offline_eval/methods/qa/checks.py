"""The plain checks of a reply: what it must hold, what it must not, and how long it may be."""

import re
import unicodedata
from collections.abc import Iterator

from offline_eval.values.questions import Checks

# These scripts put no blanks between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]*[^\W_{_UNSPACED}][^\s{_UNSPACED}]*")
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_MARKS = str.maketrans("‘’“”‐‑–−", "''\"\"----")


def failures(reply: str, checks: Checks) -> Iterator[tuple[str, str]]:
    """Each check that fails, with how."""
    plain = _plain(reply)
    for text in checks.must_contain:
        if not _holds(plain, _plain(text)):
            yield "must_contain", f'lacks "{text}"'
    for text in checks.must_not_contain:
        if _holds(plain, _plain(text)):
            yield "must_not_contain", f'holds "{text}"'
    if checks.max_words and (count := len(_WORD.findall(reply))) > checks.max_words:
        yield "max_words", f"has {count} words, of at most {checks.max_words}"


def _holds(reply: str, wanted: str) -> bool:
    """As whole words: "no" is not in "note", nor "25" in "250" or "25.5"."""
    if wanted not in reply:
        return False
    pattern = re.escape(wanted)
    if wanted[:1].isdigit():
        pattern = rf"(?<!\d)(?<!\d[.,]){pattern}"
    elif re.match(_LETTER, wanted):
        pattern = rf"(?<!{_LETTER}){pattern}"
    if wanted[-1:].isdigit():
        pattern += r"(?![.,]?\d)"
    elif re.match(_LETTER, wanted[-1:]):
        pattern += rf"(?!{_LETTER})"
    return bool(re.search(pattern, reply))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_MARKS).casefold().split())
