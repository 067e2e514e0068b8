"""Hold dispersion against accuracy, as the dispersion paper does."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.comparison.correlation import (
    LIKE_SIZE,
    CorrelationRow,
    Picks,
    Point,
    ValidateSettings,
    Validation,
    against_size,
    within_models,
)
from offline_eval.comparison.differences import differing
from offline_eval.errors import InputError
from offline_eval.methods.choice.result import Choice
from offline_eval.methods.dispersion.result import Dispersion
from offline_eval.methods.qa.result import Qa
from offline_eval.results.notice import Notice, caveat, sentence, warning
from offline_eval.results.result import AnyResult, Result
from offline_eval.results.table import carried_caveats, sources
from offline_eval.stats.grouping import grouped
from offline_eval.stats.intervals import clustered_share_interval, mean_interval
from offline_eval.stats.rank_agreement import right_picks, spearman, spearman_interval
from offline_eval.values.questions import TOTAL

METHODS_USED = ("dispersion", "qa", "grade", "choice")
TOLERANCES = (0, 5, 10)
_FEW_MODELS = 5


class _Value(NamedTuple):
    """One model's count or accuracy on one topic."""

    topic: str
    model: str
    value: float
    n: int
    embedding: str = ""
    flag: str | None = None
    origin: str = ""
    conditions: Mapping[str, object] = {}


# By topic and by the model's hash.
_Values = dict[tuple[str, str], _Value]


def validate(results: Mapping[str, AnyResult]) -> Validation:
    notices: list[Notice] = []
    accuracies, variants = _collect(results, notices)
    sizes = {m["sha256"]: m["size"] for r in results.values() for m in r.settings.models_run()}
    summary = []
    items = []
    for (embedding, center), counts in variants.items():
        points: dict[str, list[Point]] = defaultdict(list)
        for key, count in counts.items():
            if key in accuracies:
                point: Point = {
                    "embedding": embedding,
                    "center": center,
                    "topic": count.topic,
                    "model": count.model,
                    "dispersion": int(count.value),
                    "flag": count.flag,
                    "accuracy": accuracies[key].value,
                    "size": sizes.get(key[1]),
                }
                points[key[0]].append(point)
        if usable := [of_topic for of_topic in points.values() if len(of_topic) > 1]:
            total = _row(TOTAL, usable)
            total["any_size"] = against_size(usable, math.inf)
            total["like_size"] = against_size(usable, LIKE_SIZE)
            total["within_models"] = within_models(usable)
            summary += [total, *(_row(of_topic[0]["topic"], [of_topic]) for of_topic in usable)]
        items += [point for of_topic in usable for point in of_topic]
        notices += _unmatched("accuracy", counts, accuracies)
        notices += _unmatched("dispersion", accuracies, counts)
    notices = list({repr(notice): notice for notice in notices}.values())
    if not summary:
        raise InputError(
            " ".join(["No topic has both figures for two models or more.", *map(sentence, notices)])
            + " Give dispersion the tasks' names as topics, and the same model files."
        )
    settings = ValidateSettings(
        sources=sources(list(results.values())),
        files=list(results),
        hashed_models=sorted(
            {m["name"] for r in results.values() for m in r.settings.models_run()}
        ),
        tolerances=list(TOLERANCES),
    )
    graded = {origin: each for origin, each in results.items() if each.method != "dispersion"}
    notices += _cautions(summary, items) + carried_caveats(graded)
    return Result("validate", settings, summary, items, notices)


def _counts(result: Dispersion) -> Iterator[_Value]:
    for r in result.summary:
        yield _Value(r["topic"], r["model"], r["dispersion"], r["n"], r["embedding"], r["flag"])


def _picked(result: Choice) -> Iterator[_Value]:
    for row in result.summary:
        if row["level"] == "task":
            yield _Value(row["task"], row["model"], row["accuracy"], row["n"])


def _graded(result: Qa) -> Iterator[_Value]:
    for row in result.summary:
        if row["topic"] != TOTAL:
            yield _Value(row["topic"], row["model"], row["correct"] or 0, row["n"])


def _collect(
    results: Mapping[str, AnyResult], notices: list[Notice]
) -> tuple[_Values, dict[tuple[str, bool], _Values]]:
    accuracies: _Values = {}
    variants: dict[tuple[str, bool], _Values] = defaultdict(dict)
    hashes = {m["name"]: m["sha256"] for r in results.values() for m in r.settings.models_run()}
    for origin, result in results.items():
        if result.method not in METHODS_USED:
            raise InputError(f"{origin} is of {result.method}. Give dispersion, qa or choice.")
        if result.settings.no_text:
            raise InputError(f"{origin} was saved without its text, so its topics have no names.")
        stated = {model["name"]: model["sha256"] for model in result.settings.models}
        if not stated:
            notices.append(warning("The models of $results are matched by name.", results=[origin]))
        terms = result.settings.conditions("data_hash", "encoder") | {"method": result.method}
        read = {"dispersion": _counts, "choice": _picked}.get(result.method, _graded)
        for each in read(result):  # type: ignore[operator]
            into = variants[each.embedding, terms["center"]] if each.embedding else accuracies
            # A task is named by its file, so "video-games" is the topic "Video games".
            topic = " ".join(re.split(r"[\s_-]+", each.topic.casefold()))
            key = topic, (stated or hashes).get(each.model, each.model)
            if key in into:
                text = "$results hold the same model on the same topic. The first counts."
                notices.append(warning(text, results=[into[key].origin, origin]))
            each = each._replace(origin=origin, conditions=terms | {"n": each.n})
            first = next((value for (t, _), value in into.items() if t == topic), each)
            if names := differing(first.conditions, each.conditions):
                text = f"$results differ in {names}, so their figures are not on one scale."
                notices.append(caveat(text, results=[first.origin, origin]))
            into.setdefault(key, each)
    if not accuracies or not variants:
        raise InputError("Give a result of dispersion, and one of choice, or of qa with topics.")
    return accuracies, variants


def _row(topic: str, topics: Sequence[Sequence[Point]]) -> CorrelationRow:
    """For one topic, or pooled over several. The models are held fixed."""
    sides = [
        ([p["dispersion"] for p in series], [p["accuracy"] for p in series]) for series in topics
    ]
    sized = [(rho, len(side[0])) for side in sides if (rho := spearman(*side)) is not None]
    rhos = [rho for rho, _ in sized]
    interval = mean_interval(np.array(rhos), (-1, 1))
    if len(set(rhos)) == 1:  # no spread between topics to go by
        interval = spearman_interval(*max(sized))
    picks = {}
    for points in TOLERANCES:
        by_count = [right_picks(*side, points / 100) for side in sides]
        by_coin = [right_picks([0] * len(series), series, points / 100) for _, series in sides]
        picks[str(points)] = Picks(
            rate=statistics.fmean(pick for series in by_count for pick in series),
            rate_ci=clustered_share_interval(by_count),
            coin=statistics.fmean(pick for series in by_coin for pick in series),
            coin_ci=clustered_share_interval(by_coin),
        )
    return {
        "embedding": topics[0][0]["embedding"],
        "center": topics[0][0]["center"],
        "topic": topic,
        "spearman": statistics.fmean(rhos) if rhos else None,
        "spearman_ci": interval,
        "topics": len(topics),
        "n_models": len({point["model"] for series in topics for point in series}),
        "picks": picks,
    }


def _unmatched(lacking: str, values: _Values, others: _Values) -> Iterator[Notice]:
    topics, models = ({key[side] for key in others} for side in (0, 1))
    start = f"There is no {lacking} for"
    if left := sorted({each.model for key, each in values.items() if key[1] not in models}):
        yield warning(f"{start} these models (matched by hash): $models.", models=left)
    if left := sorted({each.topic for key, each in values.items() if key[0] not in topics}):
        yield warning(f"{start} these topics: $topics.", topics=left)
    holes = (v for k, v in values.items() if k[0] in topics and k[1] in models and k not in others)
    for model, missing in grouped(holes, lambda each: each.model).items():
        yield warning(f"{start} $model on $topics.", model=model, topics=[v.topic for v in missing])


def _cautions(summary: Sequence[CorrelationRow], items: Sequence[Point]) -> list[Notice]:
    notices = []
    by_topic = [row for row in summary if row["topic"] != TOTAL]
    if (fewest := min(row["n_models"] for row in by_topic)) < _FEW_MODELS:
        notices.append(caveat(f"With only {fewest} models, a topic's correlation means little."))
    if undefined := sum(row["spearman"] is None for row in by_topic):
        text = f"{undefined} of {len(by_topic)} correlations are undefined, since all models tie"
        notices.append(warning(f"{text} on one side. The means leave them out."))
    if flagged := sorted({item["model"] for item in items if item["flag"]}):
        text = "These repeat themselves or give no opinion on some topic, and still count: $models."
        notices.append(caveat(text, models=flagged))
    return notices
