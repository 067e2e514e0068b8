"""The score that a translation must beat to ship, for a share of major errors that may slip."""

import dataclasses
import functools
import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.errors import InputError
from offline_eval.judge.judging import Judge
from offline_eval.judge.prompt import fitted_prompt
from offline_eval.methods.triage.options import TriageOptions
from offline_eval.methods.triage.result import Calibration
from offline_eval.results.notice import Notice, warning
from offline_eval.text.locales import base_language
from offline_eval.text.names import short_hash
from offline_eval.text.words import counted
from offline_eval.values.head import Head, judged_language
from offline_eval.values.ratings import Rated, RatedSet
from offline_eval.values.request import Model
from offline_eval.values.translations import Hypothesis, LanguagePair

# In bytes, since a Chinese character says as much as several Latin ones.
_LONGEST_STRING = 80
_USUAL_MISS_RATE = 0.1
_MQM_MAJOR = -5.0
_HALF_OF_100 = 50
_MAJOR_OF_100 = 40.0


class Thresholds(NamedTuple):
    # For a miss rate: the scores to beat, of short strings and of sentences. With None, none ships.
    at: Callable[[float], tuple[float | None, float | None]]
    # The languages in which the judge was shown to work, and those in which it was shown not to.
    tested: Collection[str]
    blind: Collection[str] = ()

    def of(self, hypothesis: Hypothesis, pair: LanguagePair, miss_rate: float) -> float | None:
        strings, sentences = self.at(miss_rate)
        if self.is_blind_to(pair):
            return None
        return strings if is_short(hypothesis) else sentences

    def is_blind_to(self, pair: LanguagePair) -> bool:
        return any(base_language(each.tag) in self.blind for each in pair)

    def were_tested_on(self, pair: LanguagePair) -> bool:
        return base_language(judged_language(pair).tag) in self.tested


def is_short(hypothesis: Hypothesis) -> bool:
    return len(hypothesis.source.encode()) <= _LONGEST_STRING


def checked_miss_rate(miss_rate: float | None) -> float:
    if miss_rate is None:
        return _USUAL_MISS_RATE
    if not (isinstance(miss_rate, int | float) and 0.01 <= miss_rate <= 0.99):
        raise InputError("`miss_rate` is a share from 0.01 to 0.99, such as 0.1.")
    return miss_rate


def shipped_thresholds(head: Head) -> Thresholds:
    wrong = head.wrong_scores
    if wrong is None:
        raise InputError("This head carries no thresholds. Give rated translations as `calibrate`.")

    @functools.cache
    def at(miss_rate: float) -> tuple[float, float]:
        kept = 100 * (1 - miss_rate)
        strings = np.interp(kept, np.arange(1, 100), wrong.strings)
        sentences = np.interp(kept, np.arange(1, 100), wrong.sentences)
        return float(strings), float(sentences)

    return Thresholds(at, head.works_in, head.fails_in)


def conformal_threshold(wrong_scores: Sequence[float], miss_rate: float) -> float | None:
    """Conformal risk control (Angelopoulos et al. 2024), with a loss of 1 for each miss.

    A new wrong translation is as likely to rank anywhere among these, so it beats the k-th highest
    with a chance of at most k / (n + 1).
    """
    rank = math.floor(round(miss_rate * (len(wrong_scores) + 1), 9))
    return sorted(wrong_scores, reverse=True)[rank - 1] if rank else None


def fewest_wrong(miss_rate: float) -> int:
    """The rated errors that `conformal_threshold` needs."""
    return math.ceil(round(1 / miss_rate, 9)) - 1


class RatingScale(NamedTuple):
    """The best rating that counts as a major error, and which way is worse."""

    major_at: float
    lower_is_better: bool = False


def rating_scale(rows: Sequence[Rated], options: TriageOptions, is_ours: bool) -> RatingScale:
    """`is_ours` is for our own workbook, which asks for 1 to 5, with 5 as the best."""
    if options.major_at is not None:
        return RatingScale(options.major_at, options.lower_is_better)
    ratings = [row.rating for row in rows]
    lowest = min(ratings)
    highest = max(ratings)
    is_one_to_five = lowest >= 1 and highest <= 5
    if options.lower_is_better:
        if is_one_to_five:
            return RatingScale(4, lower_is_better=True)
    elif is_ours and is_one_to_five:
        return RatingScale(2)
    elif lowest <= _MQM_MAJOR and highest <= 0:
        return RatingScale(_MQM_MAJOR)
    elif lowest >= 0 and _HALF_OF_100 < highest <= 100:
        return RatingScale(_MAJOR_OF_100)
    direction = "" if options.lower_is_better else f", and `lower_is_better` if {lowest:g} is best"
    raise InputError(
        f"The ratings of {options.calibrate} run from {lowest:g} to {highest:g}, which does not "
        f"tell what a major error is. Give the best rating that means one as "
        f"`major_at`{direction}."
    )


def has_major_error(row: Rated, scale: RatingScale) -> bool:
    if row.spans and row.by_people:
        return any(span.severity != "minor" for span in row.spans)
    return row.rating >= scale.major_at if scale.lower_is_better else row.rating <= scale.major_at


def calibrated(
    sets: Sequence[RatedSet],
    scale: RatingScale,
    model: Model,
    head: Head,
    notices: list[Notice],
) -> tuple[Thresholds, Calibration]:
    every = [row for each in sets for row in each.rows]
    unseen = [row for row in every if not head.was_fitted_on(row.hypothesis)]
    if not unseen:
        raise InputError("The head was fitted on these ratings. Give others as `calibrate`.")
    if len(unseen) < len(every):
        left_out = counted(len(every) - len(unseen), "rating")
        text = f"The threshold leaves out {left_out} that the head was fitted on."
        notices.append(warning(text, count=len(every) - len(unseen)))
    scores = []
    rated_languages = set()
    for languages, rows in sets:
        # The checks never let an empty translation ship, so it says nothing of the judge.
        wrong = [
            dataclasses.replace(row.hypothesis, reference=None, more_references=())
            for row in rows
            if has_major_error(row, scale)
            and row.hypothesis.translation
            and not head.was_fitted_on(row.hypothesis)
        ]
        judge = Judge(model, fitted_prompt(head), languages, step="calibrating")
        scores += [each.score for each in judge.score(wrong) if each.score is not None]
        if wrong:
            rated_languages.add(base_language(judged_language(languages).tag))
    calibration = Calibration(
        ratings=len(unseen),
        major_rating=scale.major_at,
        major_errors=len(scores),
        hash=short_hash(*(f"{row.rating} {row.hypothesis.translation}" for row in unseen)),
    )

    @functools.cache
    def at(miss_rate: float) -> tuple[float | None, float | None]:
        threshold = conformal_threshold(scores, miss_rate)
        return threshold, threshold

    tested = {*head.works_in, *rated_languages}
    return Thresholds(at, tested, set(head.fails_in) - rated_languages), calibration
