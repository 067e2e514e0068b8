"""Count the singular values of each model's responses on each topic. Fewer means more knowledge."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from offline_eval.dataset import Response
from offline_eval.methods.dispersion.embedding import embed
from offline_eval.result import Row, counted
from offline_eval.stats.spectrum import jackknife_interval, singular_value_count

_COMMONEST_KEPT = 5
_REPEATING_SHARE = 0.9
_SILENT_SHARE = 0.25
_SMALL_MATRIX = 500
_WIDE_LENGTH_RATIO = 1.5


@dataclass(frozen=True)
class Counting:
    embeddings: Sequence[str]
    center: bool = True
    references: Sequence[str] | None = None


def measure_dispersion(
    responses: Sequence[Response], counting: Counting, vectors: Mapping[str, np.ndarray]
) -> tuple[list[Row], list[str]]:
    """The summary rows, and warnings about responses that make a count misleading."""
    topics: dict[str, dict[str, list[Response]]] = defaultdict(lambda: defaultdict(list))
    for response in responses:
        topics[response.topic][response.model].append(response)
    summary: list[Row] = []
    warnings: list[str] = []
    for topic, by_model in topics.items():
        described = {model: _describe(own) for model, own in by_model.items()}
        warnings += _warnings(topic, described)
        for embedding in counting.embeddings:
            rows = [
                {"model": model, "topic": topic, "embedding": embedding}
                | _count([response.text for response in own], embedding, counting, vectors)
                | described[model]
                for model, own in by_model.items()
            ]
            rows.sort(key=lambda row: row["interpolated"])
            for row in rows:
                row["lower_than"] = [other["model"] for other in rows if _is_lower(row, other)]
            summary += rows
    return summary, warnings


def _count(
    texts: list[str], embedding: str, counting: Counting, vectors: Mapping[str, np.ndarray]
) -> Row:
    matrix = embed(embedding, texts, counting.references or texts, vectors)
    own_references = embedding != "sentence" and not counting.references

    def interpolated(kept: np.ndarray) -> float:
        part = matrix[np.ix_(kept, kept)] if own_references else matrix[kept]
        return singular_value_count(part, counting.center).interpolated

    count = singular_value_count(matrix, counting.center)
    # On small matrices more threads gain nothing, and on a busy machine they wait for each other.
    with threadpool_limits(1 if len(texts) <= _SMALL_MATRIX else None, "blas"):
        interval = jackknife_interval(interpolated, count.interpolated, len(texts))
    return {
        "dispersion": count.whole,
        "ci": [math.ceil(bound) for bound in interval],
        "interpolated": count.interpolated,
        "interpolated_ci": interval,
        "explained": [round(share, 4) for share in count.explained[: 2 * count.whole]],
    }


def _describe(responses: Sequence[Response]) -> Row:
    texts = [response.text for response in responses]
    empty = sum(not any(map(str.isalnum, text)) for text in texts)
    spellings = Counter("".join(filter(str.isalnum, text.casefold())) for text in texts)
    flag = None
    if empty >= _SILENT_SHARE * len(texts):
        flag = "says nothing"
    elif max(spellings.values()) >= _REPEATING_SHARE * len(texts):
        flag = "repeats itself"
    return {
        "n": len(texts),
        "distinct": len(set(texts)),
        "commonest": [
            {"response": text, "count": count}
            for text, count in Counter(texts).most_common(_COMMONEST_KEPT)
        ],
        "empty": empty,
        "cut_off": sum(response.cut_off for response in responses),
        "mean_length": statistics.fmean(map(len, texts)),
        "flag": flag,
    }


def _is_lower(row: Row, other: Row) -> bool:
    comparable = row["n"] == other["n"] and not row["flag"] and not other["flag"]
    return comparable and bool(row["interpolated_ci"][1] < other["interpolated_ci"][0])


def _warnings(topic: str, models: Mapping[str, Row]) -> list[str]:
    warnings = []
    for model, row in models.items():
        if row["flag"]:
            warnings.append(
                f'{model} {row["flag"]} on "{topic}". That gives a low count, and shows no '
                "knowledge. Read its responses."
            )
        elif row["empty"]:
            warnings.append(f'{model} gave {counted(row["empty"], "empty response")} on "{topic}".')
    if cut := [f"{r['cut_off']} of {r['n']} by {m}" for m, r in models.items() if r["cut_off"]]:
        warnings.append(f'Responses on "{topic}" were cut off by --max-tokens: {", ".join(cut)}.')
    lengths = sorted((row["mean_length"], model) for model, row in models.items())
    (short, shortest), (long, longest) = lengths[0], lengths[-1]
    if long > _WIDE_LENGTH_RATIO * short:
        warnings.append(
            f'On "{topic}", responses average {long:.0f} characters for {longest} and {short:.0f} '
            f"for {shortest}. Length moves the count, so part of the difference may be style."
        )
    if len({row["n"] for row in models.values()}) > 1:
        warnings.append(
            f'On "{topic}", the models have unequal numbers of responses. The count grows with '
            "that number, so only models with equally many are compared."
        )
    return warnings
