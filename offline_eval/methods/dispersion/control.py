"""Whether a model answers on a topic more firmly than on topics that do not exist."""

from collections.abc import Sequence
from typing import Literal

from offline_eval.methods.dispersion.result import REPEATS_ITSELF, CountRow
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import listing

MADE_UP_TOPICS = 3
# One fixed answer for each made-up topic gives this count, with no doubt behind it.
_OF_FIXED_ANSWERS = MADE_UP_TOPICS - 1
# Chosen on other topics than those of docs/dispersion.md.
KNOWN_SHARE = 1 / 3
# Made-up topics differ among themselves, and most count more than this share of the control.
_USUAL_SHARE = 0.55

Standing = Literal["known", "unclear", "not known", "no opinion"]
_SENTENCES: dict[Standing, str] = {
    "known": (
        "{models} know{s} something of {topic}: {it} answer{s} on that far more firmly than on "
        "a made-up topic."
    ),
    "unclear": (
        "{models} answer{s} on {topic} only a little more firmly than on a made-up topic, so "
        "dispersion cannot tell what {it} know{s} of it."
    ),
    "not known": "{models} answer{s} on {topic} no more firmly than on a made-up topic.",
    "no opinion": (
        "{models} give{s} no opinion on {topic}, so dispersion cannot tell what {it} know{s} of it."
    ),
}


def hold_against(row: CountRow, control: CountRow) -> None:
    """Set `control` and `known`. The control is of the same model and embedding."""
    is_low = row["interpolated"] < KNOWN_SHARE * control["interpolated"]
    is_sure = row["interpolated_ci"][1] < control["interpolated"] - _OF_FIXED_ANSWERS
    scatters = control["interpolated_ci"][0] > _OF_FIXED_ANSWERS
    row["control"] = control["interpolated"]
    row["control_ci"] = control["interpolated_ci"]
    row["control_commonest"] = control["commonest"]
    row["known"] = is_low and is_sure and scatters and row["flag"] in (None, REPEATS_ITSELF)
    # One name is a firm opinion, from a model that has none where there is nothing to know.
    if row["known"]:
        row["flag"] = None


def standing(row: CountRow) -> Standing | None:
    control = row.get("control")
    if control is None:
        return None
    if row["known"]:
        return "known"
    if row["flag"] not in (None, REPEATS_ITSELF):
        return "no opinion"
    is_lower = row["interpolated"] < _USUAL_SHARE * (control - _OF_FIXED_ANSWERS)
    return "unclear" if is_lower else "not known"


def what_is_known(rows: Sequence[CountRow]) -> list[str]:
    """Of one topic, by one embedding."""
    topic = f'"{rows[0]["topic"]}"'
    by_standing = grouped(rows, standing)
    sentences = []
    if len(rows) > 1 and "known" not in by_standing:
        sentences.append(f"No model is shown to know {topic}.")
    for found, text in _SENTENCES.items():
        if models := [row["model"] for row in by_standing.get(found, [])]:
            s, it = ("s", "it") if len(models) == 1 else ("", "they")
            sentences.append(text.format(models=listing(models), topic=topic, s=s, it=it))
    return sentences
