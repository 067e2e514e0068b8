"""`fit` from top to bottom: read the states, fit, and hold the estimates against people's."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from offline_eval.errors import InputError
from offline_eval.methods.fit.settings import FitSettings
from offline_eval.methods.fit.training import FOLDS, Rows, deal_folds, numbered, train
from offline_eval.methods.fit.verdict import HEAD, PROMPTED, SHIPPED, Fit, has_learned
from offline_eval.methods.gemba import features
from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.gemba.prompt import build_prompt
from offline_eval.methods.meta.evaluate import meta
from offline_eval.methods.meta.sparse import has_rivals, score_sets
from offline_eval.results.result import Evaluation
from offline_eval.values.dataset import RatedSet, ScoreSet
from offline_eval.values.head import FORMAT, Head, HeldOut
from offline_eval.values.request import Model

FEWEST_SEGMENTS = 2 * FOLDS
MOST_ROWS = 10_000


def check_ratings(sets: Sequence[RatedSet]) -> None:
    rows = [(index, row) for index, each in enumerate(sets) for row in each.rows]
    if len({(index, row.hypothesis.segment) for index, row in rows}) < FEWEST_SEGMENTS or any(
        len(each.rows) < FOLDS for each in sets
    ):
        raise InputError(
            f"The ratings are too few. Give at least {FEWEST_SEGMENTS} segments in each file."
        )
    if len(rows) > MOST_ROWS:
        raise InputError(f"{len(rows):,} ratings are over the limit of {MOST_ROWS:,}. Set `limit`.")
    if len({row.rating for _, row in rows}) < 2:
        raise InputError(
            "All ratings are the same, so there is nothing to learn. Check their column."
        )


def read_features(model: Model, sets: Sequence[RatedSet], layers: tuple[int, ...]) -> np.ndarray:
    blocks = []
    for languages, rows in sets:
        requests = [features.request(row.hypothesis, languages, layers) for row in rows]
        states = model.embed(requests, f"reading {languages.tag}", lambda states: states.pooled)
        blocks.append(
            np.hstack(
                [states, [features.surface(row.hypothesis) for row in rows]], dtype=np.float32
            )
        )
    return np.concatenate(blocks)


def prompted_scores(model: Model, sets: Sequence[RatedSet], reference: bool) -> list[float | None]:
    prompt = build_prompt(None, None, None, reference)
    return [
        scored.score
        for languages, rows in sets
        for scored in Judge(model, prompt, languages).score([row.hypothesis for row in rows])
    ]


def fit(
    model: Model,
    sets: Sequence[RatedSet],
    start: Head | None,
    settings: FitSettings,
    scale: Literal["MQM", "rating"] = "rating",
) -> tuple[Fit, Head]:
    info = model.info
    flat = [(i, row) for i, each in enumerate(sets) for row in each.rows]
    layers = start.layers if start else features.layers_for(info)
    segments = numbered([(index, row.hypothesis.segment) for index, row in flat])
    # A document can come in several files, so it goes by its name. A segment is in one document.
    names = {
        segment: row.document or segment for segment, (_, row) in zip(segments, flat, strict=True)
    }
    documents = numbered([names[segment] for segment in segments])
    by_document = flat[0][1].document is not None and documents.max() + 1 >= FOLDS
    if not by_document:
        documents = numbered([row.hypothesis.source for _, row in flat])
        documents = documents if documents.max() + 1 >= FOLDS else segments
    ratings, damaged = (
        np.array(side) for side in zip(*((r.rating, r.damaged) for _, r in flat), strict=True)
    )
    rows = Rows(
        read_features(model, sets, layers),
        ratings,
        segments,
        deal_folds(documents, settings.seed),
        damaged,
    )
    trained = train(rows, start)
    scores: dict[str, Sequence[float | None]] = {HEAD: trained.held_out.tolist()}
    if start:
        scores[SHIPPED] = list(map(start.estimate, rows.features @ start.vector))
    if settings.prompted:
        scores[PROMPTED] = prompted_scores(model, sets, settings.reference)
    unit = "document" if by_document else "segment"
    result = agreement(sets, scores, dataclasses.replace(settings, rows=len(flat), unit=unit))
    head = Head(
        format=FORMAT,
        model=info.name,
        sha256=info.sha256,
        fingerprint=info.fingerprint,
        quantization=info.quantization,
        prompt_hash=features.prompt_hash(settings.reference),
        reference=settings.reference,
        layers=layers,
        scale=scale,
        lowest=float(ratings.min()),
        best=float(ratings.max()),
        rows=len(flat),
        pairs=tuple(dict.fromkeys(each.languages.tag for each in sets)),
        held_out=held_out_figures(result),
        learned=has_learned(result),
        gain=trained.gain,
        bias=trained.bias,
        weights=trained.weights.astype("<f4").tobytes(),
    )
    result.settings = dataclasses.replace(result.settings, head_hash=head.hash)
    return result, head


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
    offset = 0
    by_system = True
    for languages, rows in sets:
        alike = sum(
            each.pair is not None and each.pair.partition(" ")[0] == languages.tag
            for each in humans
        )
        pair = f"{languages.tag} #{alike + 1}" if alike else languages.tag
        real = {offset + i: row for i, row in enumerate(rows) if not row.damaged}
        ratings = [row.rating for row in real.values()]
        real_scores = {name: [values[index] for index in real] for name, values in scores.items()}
        human, *others = score_sets(
            [row.hypothesis for row in real.values()],
            {"people": ratings, **real_scores},
            pair,
            settings.seed,
        )
        by_system = by_system and has_rivals([row.hypothesis for row in real.values()])
        humans.append(human)
        metrics += others
        offset += len(rows)
    found = meta(humans, metrics, (), settings)
    settings = dataclasses.replace(
        settings,
        pairs=found.settings.pairs,
        ratings_hash=found.settings.ratings_hash,
        by_system=by_system,
    )
    return Evaluation("fit", settings, found.summary, found.items)
