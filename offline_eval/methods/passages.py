"""What `qa` and `choice` share where a model answers from a passage, as it will be deployed."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NotRequired, TypedDict

from offline_eval.results.result import short_hash
from offline_eval.text.words import counted
from offline_eval.values.deployment import Deployment

_SOURCE = r"(?:the |this )?(?:given )?(?:passage|text|context|policy|protocol|document|source)s?"
_TOLD = "stated|mentioned|given|specified|covered|found|provided|said|answered|determined|listed"
_UNANSWERABLE = re.compile(
    rf"(?:it is |this is )?(?:not|cannot be) (?:{_TOLD})(?: (?:in|by|from) .{{1,40}})?"
    rf"|not in {_SOURCE}|unanswerable|(?:no answer|no information)(?: in {_SOURCE})?"
    rf"|{_SOURCE} (?:does not|doesn['’]t|do not) (?:say|state|mention|specify|hold|give|cover)\b.*",
    re.IGNORECASE,
)


class Declining(TypedDict):
    """Of the questions whose passage does not hold the answer."""

    unanswerable: NotRequired[int]
    answered_anyway: NotRequired[int]


def is_unanswerable(golds: Iterable[str]) -> bool:
    """Whether a gold answer says that the passage does not hold the answer."""
    return any(_UNANSWERABLE.fullmatch(gold.strip(" .[]()<>")) for gold in golds)


def answered_anyway(model: str, row: Declining) -> list[str]:
    if "unanswerable" not in row:
        return []
    asked = counted(row["unanswerable"], "question")
    return [
        f"Of {asked} whose passage does not hold the answer, {model} answered "
        f"{row['answered_anyway']:,} anyway."
    ]


def signed(deployment: Deployment, passages: Sequence[str], prompt: str) -> dict[str, Any]:
    """The settings `system`, `template` and `passages`. `prompt` is ours for a passage."""
    return {
        "system": deployment.system and short_hash(deployment.system),
        "template": deployment.template and short_hash(deployment.template),
        "passages": short_hash(prompt, *passages) if any(passages) else None,
    }
