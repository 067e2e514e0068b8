"""Pass or fail the replies to the general test, by the fields and plain checks of `qa`."""

import re
from collections.abc import Sequence

from offline_eval.methods.qa.cases import settle
from offline_eval.methods.qa.checks import failures
from offline_eval.methods.qa.grading import Grader
from offline_eval.methods.qa.result import QaItem
from offline_eval.text.thinking import without_thinking
from offline_eval.values.questions import Checks, Prediction, Question
from offline_eval.values.request import Generation


def scored(
    model: str, cases: Sequence[Question], replies: Sequence[Generation | None]
) -> list[QaItem]:
    """To end a reply is part of each task here, so one that is cut off fails."""
    texts = []
    predictions = []
    for case, reply in zip(cases, replies, strict=True):
        text, cut_off = reply or Generation("")
        texts.append(without_thinking(text))
        predictions.append(Prediction(case, model, _conclusion(case, texts[-1]), cut_off))
    items = settle(predictions, Grader(None), use_human=False)
    return [
        item | {"prediction": text, "passed": bool(item["passed"])}
        for item, text in zip(items, texts, strict=True)
    ]


def _conclusion(case: Question, reply: str) -> str:
    """The last sentence that names a possible answer. On the way there, a reply may name decoys.

    A sentence that is copied from the passage concludes nothing, so then the whole reply counts.
    """
    if not case.context:
        return reply
    no_answer = Checks((), case.checks.must_contain + case.checks.must_not_contain)
    for sentence in reversed(_sentences(reply)):
        if any(failures(sentence, no_answer)):
            return reply if sentence in _sentences(case.context) else sentence
    return reply


def _sentences(text: str) -> list[str]:
    """Without the marks of a list. `sentence_spans` would take a code for an abbreviation."""
    return [each.strip(" -*•.") for each in re.split(r"(?<=[.!?])\s|\n", text)]
