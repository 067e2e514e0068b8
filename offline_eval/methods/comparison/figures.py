"""What a result of each method says about each of its subjects, in one shape."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from offline_eval.dataset import CORRECT, TOTAL
from offline_eval.errors import InputError
from offline_eval.result import Result, Row

HIGHER, LOWER, UNRANKED = "higher", "lower", "neither"
PERCENT = ".1%"

# The settings that must be equal for two figures of a method to be compared.
_CONDITIONS = {
    "gemba": ("model", "pair", "prompt_hash", "scoring", "data_hash"),
    "check-judge": ("pair", "prompt_hash", "scoring", "data_hash", "seed"),
    "meta": ("pairs",),
    "dispersion": ("prompt_hash", "n", "max_tokens", "center", "references", "encoder"),
    "qa": ("judge", "grader", "grader_hash", "prompt", "max_tokens", "calibration", "n"),
    "grade": ("judge", "grader", "grader_hash"),
    "choice": ("scoring", "prompt", "rotate", "audio"),
}


class Measure(NamedTuple):
    name: str
    better: str = HIGHER
    form: str = PERCENT


@dataclass(frozen=True)
class Figure:
    subject: str
    measure: Measure
    value: float | None
    ci: Sequence[float] | None
    conditions: Row
    # Each item's score, for a paired test.
    scores: dict[Hashable, float] = field(default_factory=dict)
    # Why this figure cannot be the best, whatever its value.
    flag: str | None = None


def conditions(result: Result, *without: str) -> Row:
    settings = result.settings
    found = {name: settings.get(name) for name in (*_CONDITIONS[result.method], "data_hash")}
    found |= {"chat": (settings.get("engine") or {}).get("chat")}
    # A model goes by its hash, whatever it is called.
    return {
        name: value["sha256"] if isinstance(value, dict) and "sha256" in value else value
        for name, value in found.items()
        if name not in without
    }


def differing(first: Row, second: Row) -> list[str]:
    names = (name for name in first | second if first.get(name) != second.get(name))
    return list(dict.fromkeys(name.removesuffix("_hash") for name in names))


def models_of(result: Result) -> dict[str, Row]:
    """The facts of the models that ran, by name."""
    settings = result.settings
    models = [settings.get("judge"), settings.get("model"), *settings.get("models", [])]
    return {model["name"]: model for model in models if model}


def figures(result: Result, judges_differ: bool) -> list[Figure]:
    """With `judges_differ`, GEMBA's subject is the judge, and not the systems that it scored."""
    if result.method not in _READERS:
        raise InputError(f"A result of {result.method} holds no figures of models. Leave it out.")
    if result.method == "gemba" and judges_differ:
        return [_as_judge(result)]
    return list(_READERS[result.method](result))


def _means(
    items: Iterable[Row], key: str, score: Callable[[Row], float | None]
) -> dict[Hashable, float]:
    groups = defaultdict(list)
    for item in items:
        if (value := score(item)) is not None:
            groups[item[key]].append(value)
    return {name: statistics.fmean(values) for name, values in groups.items()}


def _own(result: Result, row: Row, key: str = "model") -> list[Row]:
    return [item for item in result.items if item[key] == row[key]]


def _gemba(result: Result) -> Iterator[Figure]:
    measure = Measure(f"{result.settings['metric']} {result.settings['pair']}", HIGHER, ".2f")
    for row in result.summary:
        scores = _means(_own(result, row, "system"), "segment", lambda item: item["score"])
        yield Figure(row["system"], measure, row["score"], row["ci"], conditions(result), scores)


def _as_judge(result: Result) -> Figure:
    settings = result.settings
    # A kinder judge is no better one.
    measure = Measure(f"mean {settings['metric']} given, {settings['pair']}", UNRANKED, ".2f")
    scores = [row["score"] for row in result.summary if row["score"] is not None]
    terms = conditions(result, "model") | {"systems": sorted(r["system"] for r in result.summary)}
    mean = statistics.fmean(scores) if scores else None
    return Figure(settings["model"]["name"], measure, mean, None, terms)


def _check_judge(result: Result) -> Iterator[Figure]:
    pooled, name = result.summary[0], result.settings["model"]["name"]
    scores = _means(result.items, "segment", lambda item: item["detected"])
    measure = Measure(f"damage detected, {result.settings['pair']}")
    yield Figure(name, measure, pooled["detected"], pooled["ci"], conditions(result), scores)


def _meta(result: Result) -> Iterator[Figure]:
    for key, name in (("acc_eq", "acc_eq*"), ("spa", "SPA")):
        for row in result.summary:
            measure = Measure(name, HIGHER, ".3f")
            yield Figure(row["metric"], measure, row[key], row[f"{key}_ci"], conditions(result))


def _dispersion(result: Result) -> Iterator[Figure]:
    groups = defaultdict(list)
    for row in result.summary:
        groups[row["embedding"], row["model"]].append(row)
    for (embedding, model), rows in groups.items():
        mean = statistics.fmean(row["interpolated"] for row in rows)
        # The topics are sampled apart, so their errors add in squares.
        margins = [row["interpolated_ci"][1] - row["interpolated"] for row in rows]
        margin = math.hypot(*margins) / len(rows)
        unused = {"rss": "encoder", "sentence": "references"}.get(embedding, "")
        terms = conditions(result, unused, "prompt_hash")
        terms["topics"] = sorted(row["topic"] for row in rows)
        terms["n"] = sorted({row["n"] for row in rows})
        terms["prompt"] = sorted((result.settings["questions"] or {}).items())
        measure = Measure(f"dispersion ({embedding})", LOWER, ".1f")
        flag = next(filter(None, (row["flag"] for row in rows)), None)
        yield Figure(model, measure, mean, [max(0, mean - margin), mean + margin], terms, flag=flag)


def _graded(result: Result) -> Iterator[Figure]:
    terms = conditions(result)
    for row in (row for row in result.summary if row["topic"] == TOTAL):
        model, own = row["model"], _own(result, row)
        scores = _means(own, "row", lambda item: item["grade"] == CORRECT)
        yield Figure(model, Measure("correct"), row["correct"], row["correct_ci"], terms, scores)
        yield Figure(model, Measure("F-score"), row["f_score"], row["f_score_ci"], terms)
        if calibration := row.get("calibration"):
            measure = Measure("Brier score", LOWER, ".3f")
            errors = _means(own, "row", _squared_error)
            brier = calibration["brier"], calibration["brier_ci"]
            yield Figure(model, measure, *brier, terms, errors)
        if "agreement" in row:
            judge, about = result.settings["judge"]["name"], conditions(result, "judge")
            agreement = row["agreement"], row["agreement_ci"]
            yield Figure(judge, Measure("agreement with people"), *agreement, about | {"of": model})


def _squared_error(item: Row) -> float | None:
    confidence = item["confidence"]
    return None if confidence is None else float((confidence - (item["grade"] == CORRECT)) ** 2)


def _choice(result: Result) -> Iterator[Figure]:
    measure, terms = Measure("choice accuracy"), conditions(result)
    for row in (row for row in result.summary if row["level"] == "total"):
        scores = _means(_own(result, row), "question_number", lambda item: item["correct"])
        yield Figure(row["model"], measure, row["accuracy"], row["ci"], terms, scores)


_READERS: dict[str, Callable[[Result], Iterator[Figure]]] = {
    "gemba": _gemba,
    "check-judge": _check_judge,
    "meta": _meta,
    "dispersion": _dispersion,
    "qa": _graded,
    "grade": _graded,
    "choice": _choice,
}
