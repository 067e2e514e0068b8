"""`fit` from top to bottom: read the states, fit, and hold the estimates against people's."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from offline_eval.agreement.figures import meta
from offline_eval.agreement.score_sets import has_rivals, score_sets
from offline_eval.errors import InputError
from offline_eval.judge import features
from offline_eval.judge.judging import Judge
from offline_eval.judge.prompt import build_prompt
from offline_eval.methods.fit.marker import MarkedText, can_fit_marker, fit_marker
from offline_eval.methods.fit.rows import Reading, laid_out, read_states
from offline_eval.methods.fit.training import FOLDS, STRENGTH, train
from offline_eval.methods.fit.verdict import (
    HEAD,
    PROMPTED,
    SHIPPED,
    Fit,
    FitSettings,
    decide,
    has_learned,
)
from offline_eval.results.result import Result
from offline_eval.values.head import FORMAT, Head, HeldOut, Marker, row_hash
from offline_eval.values.ratings import RatedSet, ScoreSet
from offline_eval.values.request import Model, States

FEWEST_SEGMENTS = 2 * FOLDS
MOST_ROWS = 10_000


def check_ratings(sets: Sequence[RatedSet]) -> None:
    rows = [(index, row) for index, each in enumerate(sets) for row in each.rows]
    segments = {(index, row.hypothesis.segment) for index, row in rows}
    if len(segments) < FEWEST_SEGMENTS or any(len(each.rows) < FOLDS for each in sets):
        raise InputError(
            f"The ratings are too few. Give at least {FEWEST_SEGMENTS} segments in each file."
        )
    if len(rows) > MOST_ROWS:
        raise InputError(f"{len(rows):,} ratings are over the limit of {MOST_ROWS:,}. Set `limit`.")
    if len({row.rating for _, row in rows}) < 2:
        raise InputError(
            "All ratings are the same, so there is nothing to learn. Check their column."
        )


def prompted_scores(model: Model, sets: Sequence[RatedSet], reference: bool) -> list[float | None]:
    prompt = build_prompt(None, None, None, reference)
    return [
        scored.score
        for languages, rows in sets
        for scored in Judge(model, prompt, languages).score([row.hypothesis for row in rows])
    ]


class Fitted(NamedTuple):
    result: Fit
    head: Head
    # For each row, the score by weights that had not seen it.
    held_out: np.ndarray


def fit(
    model: Model,
    sets: Sequence[RatedSet],
    start: Head | None,
    settings: FitSettings,
    scale: Literal["MQM", "rating"] = "rating",
    strength: float = STRENGTH,
) -> Fitted:
    info = model.info
    rated = [row for each in sets for row in each.rows]
    reading = Reading.of(info, start)
    states = read_states(model, sets, reading)
    rows, unit = laid_out(sets, states, settings.seed)
    trained = train(rows, start, strength)
    scores: dict[str, Sequence[float | None]] = {HEAD: trained.held_out.tolist()}
    if start:
        scores[SHIPPED] = list(map(start.estimate, rows.features @ start.vector))
    if settings.prompted:
        scores[PROMPTED] = prompted_scores(model, sets, settings.reference)
    result = agreement(sets, scores, dataclasses.replace(settings, rows=len(rated), unit=unit))
    head = Head(
        format=FORMAT,
        model=info.name,
        sha256=info.sha256,
        fingerprint=info.fingerprint,
        quantization=info.quantization,
        prompt=reading.prompt,
        prompt_hash=features.prompt_hash(reading.prompt, settings.reference),
        reference=settings.reference,
        layers=reading.layers,
        scale=scale,
        lowest=float(rows.ratings.min()),
        best=float(rows.ratings.max()),
        rows=len(rated),
        pairs=tuple(dict.fromkeys(each.languages.tag for each in sets)),
        held_out=held_out_figures(result),
        learned=has_learned(result),
        gain=trained.gain,
        bias=trained.bias,
        weights=trained.weights.astype("<f4").tobytes(),
        marker=_marker(sets, states, trained.held_out_roots, rows.folds),
        fitted_rows=b"".join(sorted({row_hash(row.hypothesis) for row in rated})),
    )
    result.settings = dataclasses.replace(result.settings, head_hash=head.hash)
    return Fitted(result, head, trained.held_out)


def _marker(
    sets: Sequence[RatedSet], states: Sequence[States], roots: np.ndarray, folds: np.ndarray
) -> Marker | None:
    rated = [(languages.tag, row) for languages, rows in sets for row in rows]
    if not can_fit_marker([row for _, row in rated]):
        return None
    texts = [
        MarkedText(pair, row, states[index], roots[index], folds[index] % 2)
        for index, (pair, row) in enumerate(rated)
        if row.spans is not None and states[index].token_ends and row.hypothesis.translation
    ]
    return fit_marker(texts)


def held_out_figures(result: Fit) -> tuple[HeldOut, ...]:
    return tuple(
        HeldOut(
            name.partition(" ")[0],
            figures["n"],
            figures["tau_b"],
            figures["acc_eq"],
            figures["spa"] if result.settings.by_system else None,
        )
        for name, figures in result.summary[0]["by_pair"].items()
    )


def agreement(
    sets: Sequence[RatedSet], scores: Mapping[str, Sequence[float | None]], settings: FitSettings
) -> Fit:
    """Each list of `scores` runs through the rows of all sets."""
    humans: list[ScoreSet] = []
    metrics = []
    tags = []
    offset = 0
    by_system = True
    for languages, rows in sets:
        real = {
            index: row
            for index, row in enumerate(rows, offset)
            if row.by_people and (row.hypothesis.reference is not None) == settings.reference
        }
        offset += len(rows)
        if not real:
            continue
        tags.append(languages.tag)
        number = tags.count(languages.tag)
        pair = f"{languages.tag} #{number}" if number > 1 else languages.tag
        hypotheses = [row.hypothesis for row in real.values()]
        ratings = [row.rating for row in real.values()]
        real_scores = {name: [values[index] for index in real] for name, values in scores.items()}
        human, *others = score_sets(
            hypotheses, {"people": ratings, **real_scores}, pair, settings.seed
        )
        by_system = by_system and has_rivals(hypotheses)
        humans.append(human)
        metrics += others
    found = meta(humans, metrics, (), settings)
    settings = dataclasses.replace(
        settings,
        pairs=found.settings.pairs,
        ratings_hash=found.settings.ratings_hash,
        by_system=by_system,
    )
    result = Result("fit", settings, found.summary, found.items)
    # The head must say whether it has learned anything.
    decide(result)
    return result
