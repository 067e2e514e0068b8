"""Set the threshold from the user's own rated translations."""

import dataclasses
from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.gemba.prompt import fitted_prompt
from offline_eval.methods.triage.schema import Calibration
from offline_eval.methods.triage.thresholds import (
    Thresholds,
    conformal_threshold,
    has_major_error,
    major_error_rating,
)
from offline_eval.results.result import short_hash
from offline_eval.text.words import counted
from offline_eval.values.dataset import RatedSet
from offline_eval.values.head import Head
from offline_eval.values.request import Model


def calibrated(
    sets: Sequence[RatedSet], model: Model, head: Head, miss_rate: float, warnings: list[str]
) -> tuple[Thresholds, Calibration]:
    every = [row for each in sets for row in each.rows]
    major_rating = major_error_rating([row.rating for row in every])
    unseen = [row for row in every if not head.was_fitted_on(row.hypothesis)]
    if not unseen:
        raise InputError("The head was fitted on these ratings. Give others as `calibrate`.")
    if len(unseen) < len(every):
        left_out = counted(len(every) - len(unseen), "rating")
        warnings.append(f"The threshold leaves out {left_out} that the head was fitted on.")
    scores = []
    for languages, rows in sets:
        # The checks never let an empty translation ship, so it says nothing of the judge.
        wrong = [
            dataclasses.replace(row.hypothesis, reference=None, more_references=())
            for row in rows
            if has_major_error(row, major_rating)
            and row.hypothesis.translation
            and not head.was_fitted_on(row.hypothesis)
        ]
        judge = Judge(model, fitted_prompt(head), languages, step="calibrating")
        scores += [each.score for each in judge.score(wrong) if each.score is not None]
    threshold = conformal_threshold(scores, miss_rate)
    calibration = Calibration(
        ratings=len(unseen),
        major_rating=major_rating,
        major_errors=len(scores),
        hash=short_hash(*(f"{row.rating} {row.hypothesis.translation}" for row in unseen)),
    )
    return Thresholds(threshold, threshold), calibration
