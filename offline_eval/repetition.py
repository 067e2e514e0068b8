"""Tell a text that has fallen into a loop."""

import re

# A phrase three times in a row, or a word or a few letters five times.
_LOOPS = re.compile(r"(.{12,200}?)\1\1|(.{3,11}?)\2{4}", re.DOTALL)
_LONGEST_SEARCHED = 3000


def looping_part(text: str) -> str | None:
    text = text[-_LONGEST_SEARCHED:] + " "
    pieces = [text[start : start + 4] for start in range(0, len(text) - 3, 4)]
    # The search is slow, and few texts have a piece three times.
    if not any(text.count(piece) >= 3 for piece in pieces):
        return None
    loops = ((match[1] or match[2]).strip() for match in _LOOPS.finditer(text))
    return next((part for part in loops if any(map(str.isalpha, part))), None)
