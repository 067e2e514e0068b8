"""A prompt with its scale and its way of scoring: all that defines one GEMBA metric."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

from offline_eval.errors import InputError
from offline_eval.judge import features
from offline_eval.judge.mqm import MQM_FLOOR
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in, check_placeholders, fill, placeholders
from offline_eval.values.head import Head
from offline_eval.values.request import Message, ask
from offline_eval.values.translations import Hypothesis, LanguagePair

CLASSES = (
    "No meaning preserved",
    "Some meaning preserved, but not understandable",
    "Some meaning preserved and understandable",
    "Most meaning preserved, minor issues",
    "Perfect translation",
)
DEFAULT_PROMPT = "meaning"

PLACEHOLDERS = ("source_lang", "target_lang", "source_seg", "reference_seg", "target_seg")
SCORINGS = ("expected", "paper", "fitted")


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


def scale_of(prompt: str) -> Scale:
    if prompt not in SCALES:
        raise InputError(f"Unknown prompt {prompt}. Use one of: {', '.join(SCALES)}.")
    return SCALES[prompt]


class Template(NamedTuple):
    text: str
    origin: str


@dataclass(frozen=True)
class Prompt:
    name: str
    scoring: str
    body: str
    # The words that start the judge's reply.
    cue: str
    custom: bool
    head: Head | None = None

    @property
    def scale(self) -> Scale:
        if self.head:
            ends = math.floor(self.head.lowest), math.ceil(self.head.best)
            return Scale(f"Fitted-{self.head.scale}", *ends, cue="")
        return scale_of(self.name)

    @property
    def uses_reference(self) -> bool:
        return "reference_seg" in placeholders(self.body)

    @property
    def title(self) -> str:
        return self.scale.title + ("" if self.uses_reference else "[noref]")

    @property
    def hash(self) -> str:
        if self.head:
            return f"{self.head.prompt_hash},head={self.head.hash}"
        return short_hash(self.body, self.cue)

    @property
    def in_full(self) -> str:
        """With the start of the reply."""
        return f"{self.body}\n\n{self.cue}".strip()

    def render(
        self, hypothesis: Hypothesis, languages: LanguagePair
    ) -> tuple[tuple[Message, ...], str]:
        values = {
            "source_lang": languages.source.name,
            "target_lang": languages.target.name,
            "source_seg": hypothesis.source,
            "reference_seg": hypothesis.reference or "",
            "target_seg": hypothesis.translation,
        }
        body = self.body
        if hypothesis.reference == "" and not self.custom:
            # Held against an empty reference, even a perfect translation would score low.
            body = build_prompt(self.name, self.scoring, None, with_reference=False).body
        return ask(fill(body, **values)), fill(self.cue, **values)


def build_prompt(
    name: str | None, scoring: str | None, template: Template | None, with_reference: bool
) -> Prompt:
    name = name or ("da" if template else DEFAULT_PROMPT)
    scale = scale_of(name)
    scoring = scoring or ("paper" if name == "mqm" else "expected")
    if scoring not in SCORINGS:
        raise InputError(f"Unknown scoring {scoring}. Use one of: {', '.join(SCORINGS)}.")
    if name == "mqm" and scoring == "expected":
        raise InputError("The mqm prompt lists errors, and has no expected score. Drop `scoring`.")
    if template:
        _check_template(template, with_reference)
        text = template.text.strip()
    else:
        text = built_in(f"gemba-{name}{'' if with_reference else '-noref'}.txt")
    body, _, cue = text.rpartition("\n")
    # The texts belong in the question, even where they stand on a line that ends in a colon.
    if not cue.endswith((":", "：")) or any(name.endswith("_seg") for name in placeholders(cue)):
        body = text
        cue = scale.cue if scoring == "expected" else ""
    return Prompt(name, scoring, body.rstrip(), cue.strip(), custom=template is not None)


def fitted_prompt(head: Head) -> Prompt:
    return Prompt(
        "fitted", "fitted", features.in_full(head.prompt, head.reference), "", False, head
    )


def _check_template(template: Template, with_reference: bool) -> None:
    check_placeholders(template.text, PLACEHOLDERS, template.origin)
    used = placeholders(template.text)
    if "target_seg" not in used:
        raise InputError(f"{template.origin} has no {{target_seg}}. Add it for the translation.")
    if "reference_seg" in used and not with_reference:
        raise InputError(
            f"{template.origin} has {{reference_seg}}, but this run shows the judge no reference. "
            "Use a template without it, or give gemba a reference."
        )
