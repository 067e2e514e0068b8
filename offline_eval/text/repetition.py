"""Tell a text that has fallen into a loop."""

import re

# A phrase three times in a row, or a word or a few letters five times.
_LOOPS = re.compile(r"(.{12,200}?)\1\1|(.{3,11}?)\2{4}", re.DOTALL)
_LONGEST_SEARCHED = 3000


def looping_part(text: str) -> str | None:
    text = text[-_LONGEST_SEARCHED:] + " "
    if not _may_loop(text):
        return None
    loops = ((match[1] or match[2]).strip() for match in _LOOPS.finditer(text))
    return next((part for part in loops if any(map(str.isalpha, part))), None)


def ends_in_loop(text: str) -> bool:
    backwards = " ".join(text.split())[::-1]
    loop = _LOOPS.match(backwards)
    return loop is not None and any(map(str.isalpha, loop[0]))


def _may_loop(text: str) -> bool:
    """The search is slow, and this rules out most texts. A loop starts near one of these places."""
    for start in range(0, len(text) - 11, 4):
        # These windows hold the longest phrase thrice, and the longest word four times.
        if text.count(text[start : start + 9], start, start + 409) >= 3:
            return True
        if text.count(text[start : start + 3], start, start + 36) >= 4:
            return True
    return False
