"""Whether a passage supports a reply, sentence by sentence."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.methods.qa.inquiry import CLAIMING, SUPPORT, Case, chance
from offline_eval.methods.qa.phrases import Phrases
from offline_eval.text.sentences import sentence_spans
from offline_eval.values.questions import Prediction
from offline_eval.values.request import Model, Weigh

# From evidence to the log-odds that people call a reply unsupported, and the chances between which
# there is no verdict. `python -m benchmarks.support fit` gives these four.
_WEIGHT = 0.132
_OFFSET = -0.93
_SUPPORTED_BELOW = 0.36
_UNSUPPORTED_ABOVE = 0.52
# A judge lets pass what is true of the world, so phrases that the passage lacks count too.
_EVIDENCE_OF_NEW_PHRASES = 25
_USUAL_NEW_PHRASES = 0.35
# A sentence with so much less evidence than another counts e times as much in its reply.
_SOFTNESS = 8
# Of many sentences one looks bad by chance, so their odds are nearer a mean (1) than a sum (0).
_AVERAGING = 0.8
_DOUBTED_BELOW = -3
# Even at a token for two bytes, a part fits the usual context beside a sentence.
_PART_BYTES = 10_000
_LONGEST_SENTENCE = 600
# A reply such as "7 years" says nothing without its question.
_MOST_BYTES_OF_A_FRAGMENT = 24


class Support(NamedTuple):
    # None where the judge cannot tell.
    supported: bool | None
    # That it is unsupported.
    chance: float
    spans: Sequence[tuple[int, int]] = ()


ONLY_THE_GOLD = Support(True, 0.0)


class Sentence(NamedTuple):
    start: int
    end: int
    # The judge's evidence that the passage supports it.
    judged: float
    new_phrases: float

    @property
    def evidence(self) -> float:
        return self.judged - _EVIDENCE_OF_NEW_PHRASES * (self.new_phrases - _USUAL_NEW_PHRASES)


def check_support(judge: Model, predictions: Sequence[Prediction]) -> list[Support] | None:
    """None from a judge that is too weak for this."""
    replies = weigh_claims(judge, predictions)
    return None if replies is None else list(map(_verdict, replies, predictions))


def weigh_claims(judge: Model, predictions: Sequence[Prediction]) -> list[list[Sentence]] | None:
    """Each reply's sentences, less the remarks that claim nothing."""
    places = [
        (index, span)
        for index, each in enumerate(predictions)
        for span in sentence_spans(each.text, _LONGEST_SENTENCE)
    ]
    parts = {passage: _parts(passage, judge) for passage in _passages(predictions)}
    cases = [_cases(predictions[index], span, parts) for index, span in places]
    evidence = SUPPORT.evidence(judge, [case for of_sentence in cases for case in of_sentence])
    if evidence is None:
        return None
    in_turn = iter(evidence.tolist())
    phrases_of = functools.lru_cache(maxsize=1)(Phrases)
    sentences = []
    for (index, (start, end)), of_sentence in zip(places, cases, strict=True):
        question, reply = predictions[index].question, predictions[index].text
        # One part that supports a sentence is enough.
        judged = max(next(in_turn) for _ in of_sentence)
        new = phrases_of(question.context, question.text).new_share(reply[start:end], reply)
        sentences.append(Sentence(start, end, judged, new))
    doubted = [place for place, each in enumerate(sentences) if pooled([each]) < _DOUBTED_BELOW]
    claims = CLAIMING.evidence(judge, [cases[place][0]._replace(about="") for place in doubted])
    if claims is None:
        return None
    remarks = set(itertools.compress(doubted, claims < 0))
    replies: list[list[Sentence]] = [[] for _ in predictions]
    for place, (index, _) in enumerate(places):
        if place not in remarks:
            replies[index].append(sentences[place])
    return replies


def pooled(claims: Sequence[Sentence]) -> float:
    """A reply's evidence. Copied phrases never lift it above the judge's: "not" is one word."""
    with_phrases = _soft_least([each.evidence for each in claims], _AVERAGING)
    return min(with_phrases, _soft_least([each.judged for each in claims], 1))


def longest_requests(judge: Model, predictions: Sequence[Prediction]) -> list[Weigh]:
    names = {each.question.context: _name(each) for each in predictions}
    sentence = "word " * (_LONGEST_SENTENCE // 3)
    return [
        SUPPORT.request(Case(sentence, part, names[passage]))
        for passage in _passages(predictions)
        for part in _parts(passage, judge)
    ]


def _verdict(claims: Sequence[Sentence], prediction: Prediction) -> Support:
    if not claims:
        # Where nothing else tests it, "I cannot summarise this" must not pass for a summary.
        return Support(True if prediction.question.answers else None, 0.0)
    unsupported = _chance(claims)
    if unsupported < _SUPPORTED_BELOW:
        return Support(True, unsupported)
    if unsupported <= _UNSUPPORTED_ABOVE:
        return Support(None, unsupported)
    guilty = [each for each in claims if _chance([each]) > _UNSUPPORTED_ABOVE]
    weakest = min(claims, key=lambda each: pooled([each]))
    return Support(False, unsupported, [(each.start, each.end) for each in guilty or [weakest]])


def _chance(claims: Sequence[Sentence]) -> float:
    return round(chance(_OFFSET - _WEIGHT * pooled(claims)), 4)


def _soft_least(evidence: Sequence[float], averaging: float) -> float:
    odds = float(np.logaddexp.reduce(-np.array(evidence) / _SOFTNESS))
    return _SOFTNESS * (averaging * math.log(len(evidence)) - odds)


def _cases(
    prediction: Prediction, span: tuple[int, int], parts: dict[str, list[str]]
) -> list[Case]:
    question = prediction.question
    sentence = prediction.text[slice(*span)]
    if len(prediction.text.encode()) <= _MOST_BYTES_OF_A_FRAGMENT:
        sentence = f"{question.text[-_LONGEST_SENTENCE:]} {sentence}"
    return [Case(sentence, part, _name(prediction)) for part in parts[question.context]]


def _parts(passage: str, judge: Model) -> list[str]:
    """Each begins with the last sentence of the one before, so that no fact is cut in two."""
    most = min(_PART_BYTES, judge.info.context_length)
    if len(passage.encode()) <= most:
        return [passage]
    parts = []
    spans = sentence_spans(passage, min(_LONGEST_SENTENCE, most // 10))
    first = 0
    for index, (_, end) in enumerate(spans):
        if len(passage[spans[first][0] : end].encode()) > most:
            parts.append(passage[spans[first][0] : spans[index - 1][1]])
            first = max(index - 1, first + 1)
    return [*parts, passage[spans[first][0] :]]


def _passages(predictions: Sequence[Prediction]) -> list[str]:
    return list(dict.fromkeys(each.question.context for each in predictions))


def _name(prediction: Prediction) -> str:
    return f"the passage of question {prediction.question.number}"
