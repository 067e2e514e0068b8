"""Have the judge score hypotheses, each one alone."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from offline_eval.judge.answers import parse_gemba_answer
from offline_eval.judge.features import head_request, judgement, summed
from offline_eval.judge.mqm import GRAMMAR, MqmError, mqm_score, parse_errors, without_repeats
from offline_eval.judge.prompt import Prompt
from offline_eval.judge.replies import finished_part, thinking_caveat
from offline_eval.judge.scores import ErrorSpan, Judgement
from offline_eval.results.notice import Notice, caveat, notice, warning
from offline_eval.text.words import counted
from offline_eval.values.head import Head
from offline_eval.values.request import (
    Generate,
    Generation,
    Model,
    Probabilities,
    Weigh,
    stable_seed,
)
from offline_eval.values.translations import Hypothesis, LanguagePair

# Digit branches below this probability are estimated. See docs/translations.md for the error.
PRUNE = 0.005
_TEMPERATURES = [step / 10 for step in range(11)]
_ANSWER_TOKENS = 32
_MQM_TOKENS = 384
_LOW_VALID_PROBABILITY = 0.8
_ENOUGH_TO_DIFFER = 10
_ADVICE = "Try another `prompt`, or a larger judge."


@dataclass(frozen=True, slots=True)
class Scored:
    score: float | None
    details: Judgement = field(default_factory=Judgement)

    def as_item(self) -> dict[str, Any]:
        return {"score": self.score, **self.details}


@dataclass(frozen=True)
class Judge:
    model: Model
    prompt: Prompt
    languages: LanguagePair
    seed: int = 0
    # What the progress display says.
    step: str = "scoring"

    def check(self, hypotheses: Sequence[Hypothesis]) -> None:
        """For a run in rounds, which would meet a text that is too long only when its turn came."""
        if head := self.prompt.head:
            self.model.check([head_request(head, h, self.languages) for h in hypotheses])
        elif self.prompt.scoring == "paper":
            tokens = _MQM_TOKENS if self.prompt.name == "mqm" else _ANSWER_TOKENS
            self.model.check([self._generation(each, tokens, 0.0) for each in hypotheses])
        else:
            self.model.check([self.weighing(each) for each in hypotheses])

    def score(self, hypotheses: Sequence[Hypothesis]) -> list[Scored]:
        """With several references, the mean of the scores against each."""
        versions = [
            [each, *(replace(each, reference=text) for text in each.more_references)]
            for each in hypotheses
            if each.translation
        ]
        scored = iter(self._score([each for by_reference in versions for each in by_reference]))
        averaged = (_averaged([next(scored) for _ in by_reference]) for by_reference in versions)
        # An empty translation has left everything out, whatever a judge would say.
        lowest = self.prompt.head.lowest if self.prompt.head else float(self.prompt.scale.lowest)
        return [next(averaged) if each.translation else Scored(lowest) for each in hypotheses]

    def _score(self, hypotheses: Sequence[Hypothesis]) -> list[Scored]:
        if self.prompt.head:
            return self._read_states(hypotheses, self.prompt.head)
        if self.prompt.name == "mqm":
            return self._list_errors(hypotheses)
        if self.prompt.scoring == "paper":
            return self._generate_and_parse(hypotheses)
        replies = self.model.weigh([self.weighing(each) for each in hypotheses], self.step)
        return [self._expected(probabilities) for probabilities in replies]

    def cause_of_failure(
        self, hypothesis: Hypothesis, items: Sequence[Mapping[str, Any]]
    ) -> list[Notice]:
        """If these items show that the judge's answers were not valid: was it thinking?"""
        if self.prompt.head:  # it is asked for no answer
            return []
        scores = [item["score"] for item in items]
        failed = None in scores or _all_alike(scores) or _mean_valid(items) < _LOW_VALID_PROBABILITY
        return thinking_caveat(self.model, self.weighing(hypothesis)) if failed else []

    def weighing(self, hypothesis: Hypothesis) -> Weigh:
        messages, cue = self.prompt.render(hypothesis, self.languages)
        return Weigh(messages, self.prompt.scale.answers, f"{cue} ", PRUNE, _name(hypothesis))

    def _expected(self, probabilities: Probabilities) -> Scored:
        """The mean over valid answers (Wang, Zhang and Choi 2025)."""
        valid = sum(probabilities)
        values = self.prompt.scale.values
        total = sum(value * p for value, p in zip(values, probabilities, strict=True))
        return Scored(total / valid if valid else None, {"valid_probability": min(valid, 1.0)})

    def _read_states(self, hypotheses: Sequence[Hypothesis], head: Head) -> list[Scored]:
        requests = [head_request(head, each, self.languages) for each in hypotheses]
        sums = self.model.embed(requests, self.step, lambda states: summed(head, states))
        return [
            Scored(*judgement(head, self.languages, *each))
            for each in zip(hypotheses, sums, strict=True)
        ]

    def _generate_and_parse(self, hypotheses: Sequence[Hypothesis]) -> list[Scored]:
        scored = [Scored(None)] * len(hypotheses)
        for retries, temperature in enumerate(_TEMPERATURES):
            pending = [index for index, each in enumerate(scored) if each.score is None]
            requests = [
                self._generation(hypotheses[index], _ANSWER_TOKENS, temperature)
                for index in pending
            ]
            step = f"retrying at temperature {temperature}" if retries else self.step
            for index, reply in zip(pending, self.model.generate(requests, step), strict=True):
                score = parse_gemba_answer(self.prompt.name, finished_part(reply))
                details: Judgement = {"answer": reply.text.strip(), "retries": retries}
                scored[index] = Scored(score, details)
        return scored

    def _list_errors(self, hypotheses: Sequence[Hypothesis]) -> list[Scored]:
        # A user's template may ask for another layout, so only ours is held to the grammar.
        grammar = None if self.prompt.custom else GRAMMAR
        requests = [self._generation(each, _MQM_TOKENS, 0.0, grammar) for each in hypotheses]
        replies = self.model.generate(requests, self.step)
        return [
            _error_scored(hypothesis, request.reply_start, reply)
            for hypothesis, request, reply in zip(hypotheses, requests, replies, strict=True)
        ]

    def _generation(
        self, hypothesis: Hypothesis, tokens: int, temperature: float, grammar: str | None = None
    ) -> Generate:
        messages, cue = self.prompt.render(hypothesis, self.languages)
        # Seeded by the text, so that equal translations get equal scores.
        seed = stable_seed(self.seed, messages, temperature) if temperature else 0
        name = _name(hypothesis)
        usual = self.prompt.scale.answers[-1]
        return Generate(messages, tokens, cue, temperature, seed, grammar, name, usual_reply=usual)


def _averaged(scored: Sequence[Scored]) -> Scored:
    """The details are those against the first reference, or those of a failure."""
    scores = [each.score for each in scored if each.score is not None]
    if len(scores) < len(scored):
        return next(each for each in scored if each.score is None)
    return scored[0] if len(scored) == 1 else Scored(statistics.fmean(scores), scored[0].details)


def _name(hypothesis: Hypothesis) -> str:
    return f"segment {hypothesis.identifier or hypothesis.segment} of {hypothesis.system}"


def _error_scored(hypothesis: Hypothesis, cue: str, reply: Generation) -> Scored:
    # A list that was cut off lacks errors, and would flatter the translation.
    listed = None if reply.cut_off else parse_errors(f"{cue}\n{reply.text}")
    details: Judgement = {"answer": reply.text.strip(), "cut_off": reply.cut_off, "errors": None}
    if listed is None:
        return Scored(None, details)
    errors = without_repeats(listed, hypothesis.translation)
    rows = [_error_row(error, hypothesis) for error in errors]
    details["errors"] = rows
    real = [error for error, row in zip(errors, rows, strict=True) if not row.get("invented")]
    return Scored(mqm_score(real), {**details, "repeats": len(listed) - len(errors)})


def _error_row(error: MqmError, hypothesis: Hypothesis) -> ErrorSpan:
    row: ErrorSpan = {
        "severity": error.severity,
        "category": error.category,
        "span": error.span,
        "in_translation": bool(error.span) and error.span in hypothesis.translation,
        "in_source": bool(error.span) and error.span in hypothesis.source,
    }
    texts = (hypothesis.translation, hypothesis.source)
    if not any(_loosely(error.span) in _loosely(text) for text in texts):
        row["invented"] = True
    return row


def _loosely(text: str) -> str:
    """A judge may quote with other capitals, spaces or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def judging_notices(scored: Sequence[Scored]) -> list[Notice]:
    """What a reader must know about how the judge coped with the prompt."""
    notices = []
    details = [each.details for each in scored]
    if failed := sum(each.score is None for each in scored):
        text = f"The judge gave no valid answer for {failed} of {len(scored)} translations."
        if cut := sum(each.get("cut_off", False) for each in details):
            text += f" {cut} of them were cut off at {_MQM_TOKENS} tokens."
        notices.append(notice("unjudged", f"{text} They have no score.", _ADVICE, failed))
    scores = [each.score for each in scored if each.score is not None]
    if _all_alike(scores):
        text = f"The judge gave every translation {scores[0]:g}, so it tells none apart."
        notices.append(caveat(text, _ADVICE))
    if valid := [each["valid_probability"] for each in details if "valid_probability" in each]:
        low = sum(probability < 0.5 for probability in valid)
        mean = _mean_valid(details)
        text = (
            f"{mean:.0%} of the judge's probability fell on valid answers, and under half for "
            f"{low} of {len(valid)} translations. There it wanted to say something else, so the "
            "score means little."
        )
        if mean < _LOW_VALID_PROBABILITY:
            notices.append(caveat(text, _ADVICE))
        elif low:
            notices.append(warning(text, count=low))
    errors = [error for each in details for error in each.get("errors") or []]
    if lost := sum(error.get("invented", False) for error in errors):
        text = f"{lost} of {len(errors)} errors quote words that are in neither text."
        notices.append(caveat(f"{text} They cost no points, and are marked.", count=lost))
    if repeats := sum(each.get("repeats", 0) for each in details):
        text = f"The judge repeated errors. Repeats that do not count: {repeats}."
        notices.append(warning(text, count=repeats))
    return notices


def as_judged(
    hypotheses: list[Hypothesis], prompt: Prompt, notices: list[Notice]
) -> list[Hypothesis]:
    """A head that was fitted without references must not get any."""
    if hypotheses[0].reference is None or prompt.uses_reference:
        return hypotheses
    if not prompt.head:
        notices.append(warning("The prompt has no {reference_seg}: the judge sees none."))
        return hypotheses
    lacking = len({each.segment for each in hypotheses if not each.reference})
    cause = f"{counted(lacking, 'segment')} with no reference" if lacking else "this head"
    notices.append(warning(f"Because of {cause}, the judge sees no reference."))
    return [replace(each, reference=None, more_references=()) for each in hypotheses]


def _all_alike(scores: Sequence[float]) -> bool:
    return len(scores) >= _ENOUGH_TO_DIFFER and len(set(scores)) == 1


def _mean_valid(details: Sequence[Mapping[str, Any]]) -> float:
    """The share of the judge's probability that fell on valid answers."""
    shares = [each["valid_probability"] for each in details if "valid_probability" in each]
    return statistics.fmean(shares) if shares else 1.0
