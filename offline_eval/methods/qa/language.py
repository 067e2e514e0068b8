"""Have the judge name a question's language, where a number has two readings."""

from collections.abc import Mapping

import numpy as np
from babel import Locale

from offline_eval.methods.qa.values.quantities import groups_thousands
from offline_eval.text.templates import built_in, fill
from offline_eval.values.questions import Prediction
from offline_eval.values.request import Model, Weigh, ask

LANGUAGE_PROMPT = "qa-language.txt"
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "da", "tr", "id")
_SURE = 0.8
_PRUNE = 0.05


def named_languages(judge: Model, predictions: Mapping[int, Prediction]) -> dict[int, str]:
    """For those that have none, where the judge can name it.

    That is trusted only to read 1.000 as a thousand: three decimals are far rarer, and a table
    is often kept in another country's way than its questions.
    """
    asked = {index: each for index, each in predictions.items() if not each.question.language}
    replies = judge.weigh(list(map(_request, asked.values())), "naming languages") if asked else []
    found = {}
    for (index, each), weights in zip(asked.items(), replies, strict=True):
        language = _LANGUAGES[int(np.argmax(weights))]
        texts = "\n".join([each.text, *each.question.answers])
        if max(weights) > _SURE and groups_thousands(texts, language):
            found[index] = language
    return found


def _request(prediction: Prediction) -> Weigh:
    question = prediction.question
    text = fill(built_in(LANGUAGE_PROMPT), text=question.text)
    names = tuple(f" {Locale(code).english_name}" for code in _LANGUAGES)
    return Weigh(ask(text), names, "This text is in", _PRUNE, f"grading question {question.number}")
