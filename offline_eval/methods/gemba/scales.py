"""The scale of each prompt: the answers that are valid, and what each is worth."""

import functools
from dataclasses import dataclass

from offline_eval.errors import InputError

CLASSES = (
    "No meaning preserved",
    "Some meaning preserved, but not understandable",
    "Some meaning preserved and understandable",
    "Most meaning preserved, minor issues",
    "Perfect translation",
)
MQM_FLOOR = -25


@dataclass(frozen=True)
class Scale:
    title: str
    lowest: int
    highest: int
    cue: str
    labels: tuple[str, ...] = ()

    @property
    def values(self) -> range:
        return range(self.lowest, self.highest + 1)

    @functools.cached_property  # every request holds it, and a copy takes 7 kB
    def answers(self) -> tuple[str, ...]:
        return self.labels or tuple(map(str, self.values))


SCALES = {
    "meaning": Scale("GEMBA-meaning", 0, 100, "Score:"),
    "da": Scale("GEMBA-DA", 0, 100, "Score:"),
    "sqm": Scale("GEMBA-SQM", 0, 100, "Score (0-100):"),
    "stars": Scale("GEMBA-stars", 1, 5, "Stars:"),
    "classes": Scale("GEMBA-classes", 0, 4, "Class:", CLASSES),
    "mqm": Scale("GEMBA-MQM", MQM_FLOOR, 0, ""),
}
DEFAULT_PROMPT = "meaning"


def scale_of(prompt: str) -> Scale:
    if prompt not in SCALES:
        raise InputError(f"Unknown prompt {prompt}. Use one of: {', '.join(SCALES)}.")
    return SCALES[prompt]
