"""Hold dispersion against accuracy, as the dispersion paper does."""

import re
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from offline_eval.dataset import TOTAL
from offline_eval.errors import InputError
from offline_eval.methods.comparison.figures import conditions, differing, models_of
from offline_eval.result import Result, Row, listing, short_hash, signature
from offline_eval.stats.intervals import clustered_share_interval, mean_interval
from offline_eval.stats.rank_agreement import right_picks, spearman, spearman_interval

TOLERANCES = (0, 5, 10)
_FEW_MODELS = 5

# A row of a summary, with its origin and conditions, by its topic and its model.
_Rows = dict[tuple[str, str], Row]


def validate(results: Mapping[str, Result]) -> Result:
    warnings: list[str] = []
    accuracies, variants = _collect(results, warnings)
    summary, items = [], []
    for (embedding, center), counts in variants.items():
        variant = {"embedding": embedding, "center": center}
        topics: dict[str, list[Row]] = defaultdict(list)
        for key in (key for key in counts if key in accuracies):
            topics[key[0]].append(variant | _point(counts[key], accuracies[key]))
        usable = [points for points in topics.values() if len(points) > 1]
        rows = [variant | {"topic": own[0]["topic"]} | _figures([own]) for own in usable]
        summary += [variant | {"topic": TOTAL} | _figures(usable), *rows] if usable else []
        items += [point for own in usable for point in own]
        warnings += _unmatched(counts, accuracies)
        warnings += _incomparable(counts) + _incomparable(accuracies)
    warnings = list(dict.fromkeys(warnings))
    if not summary:
        raise InputError(
            " ".join(["No topic has both figures for two models or more.", *warnings])
            + " Give dispersion the tasks' names as topics, and the same model files."
        )
    warnings += _cautions(summary, items)
    sources = short_hash(*(result.signature for result in results.values()))
    line = signature("validate", {"results": f"{len(results)},{sources}", "count": "whole"})
    hashed = sorted({name for result in results.values() for name in models_of(result)})
    settings = {"files": list(results), "hashed_models": hashed, "tolerances": list(TOLERANCES)}
    return Result("validate", line, settings, summary, items, warnings)


def _collect(
    results: Mapping[str, Result], warnings: list[str]
) -> tuple[_Rows, dict[tuple[str, bool], _Rows]]:
    accuracies: _Rows = {}
    variants: dict[tuple[str, bool], _Rows] = defaultdict(dict)
    hashes = {name: m["sha256"] for r in results.values() for name, m in models_of(r).items()}
    for origin, result in results.items():
        if result.method not in ("dispersion", "qa", "grade", "choice"):
            raise InputError(f"{origin} is of {result.method}. Give dispersion, qa or choice.")
        if result.settings.get("no_text"):
            raise InputError(f"{origin} was saved with --no-text, so its topics have no names.")
        own = {model["name"]: model["sha256"] for model in result.settings.get("models", [])}
        if not own:
            warnings.append(f"{origin} has no hashes, so its models are matched by name.")
        for row in result.summary:
            topic = row["task" if result.method == "choice" else "topic"]
            into = accuracies
            if result.method == "dispersion":
                into = variants[row["embedding"], result.settings["center"]]
            elif row.get("level", "task") != "task" or topic == TOTAL:
                continue
            key = _topic_key(topic), str((own or hashes).get(row["model"], row["model"]))
            if key in into:
                warnings.append(f"{origin} repeats figures of {into[key]['origin']}, which count.")
            terms = conditions(result, "data_hash", "prompt_hash", "encoder")
            terms |= {"method": result.method, "n": row["n"]}
            into.setdefault(key, row | {"topic": topic, "origin": origin, "conditions": terms})
    if not accuracies or not variants:
        raise InputError("Give a result of dispersion, and one of choice, or of qa with topics.")
    return accuracies, variants


def _topic_key(topic: str) -> str:
    """A task is named by its file, so "video-games" is the topic "Video games"."""
    return " ".join(re.split(r"[\s_-]+", topic.casefold()))


def _point(count: Row, accuracy: Row) -> Row:
    figures = {key: count[key] for key in ("topic", "model", "dispersion", "flag")}
    return figures | {"accuracy": accuracy.get("accuracy", accuracy.get("correct"))}


def _figures(topics: Sequence[Sequence[Row]]) -> Row:
    """For one topic, or pooled over several. The models are held fixed."""
    sides = [([p["dispersion"] for p in own], [p["accuracy"] for p in own]) for own in topics]
    sized = [(rho, len(side[0])) for side in sides if (rho := spearman(*side)) is not None]
    rhos = [rho for rho, _ in sized]
    interval = mean_interval(np.array(rhos), (-1, 1))
    if len(set(rhos)) == 1:  # no spread between topics to go by
        interval = spearman_interval(*max(sized))
    picks = {}
    for points in TOLERANCES:
        by_count = [right_picks(*side, points / 100) for side in sides]
        by_coin = [right_picks([0] * len(own), own, points / 100) for _, own in sides]
        picks[str(points)] = {
            name + suffix: value
            for name, groups in (("rate", by_count), ("coin", by_coin))
            for suffix, value in (
                ("", statistics.fmean(pick for group in groups for pick in group)),
                ("_ci", clustered_share_interval(groups)),
            )
        }
    return {
        "spearman": statistics.fmean(rhos) if rhos else None,
        "spearman_ci": interval,
        "topics": len(topics),
        "n_models": len({point["model"] for own in topics for point in own}),
        "picks": picks,
    }


def _unmatched(counts: _Rows, accuracies: _Rows) -> list[str]:
    warnings = []
    for lacking, rows, others in (
        ("accuracy", counts, accuracies),
        ("dispersion", accuracies, counts),
    ):
        topics, models = ({key[side] for key in others} for side in (0, 1))
        left: dict[str, list[str]] = defaultdict(list)
        for (topic, model), row in rows.items():
            if topic not in topics:
                left["topics"].append(row["topic"])
            if model not in models:
                left["models (matched by hash)"].append(row["model"])
            if topic in topics and model in models and (topic, model) not in others:
                left["pairs"].append(f"{row['model']} on {row['topic']}")
        warnings += [
            f"There is no {lacking} for these {kind}: {listing(list(dict.fromkeys(names)), 30)}."
            for kind, names in left.items()
        ]
    return warnings


def _incomparable(rows: _Rows) -> list[str]:
    firsts: dict[str, Row] = {}
    warnings = []
    for (topic, _), row in rows.items():
        first = firsts.setdefault(topic, row)
        if names := differing(first["conditions"], row["conditions"]):
            warnings.append(
                f"{first['origin']} and {row['origin']} differ in {', '.join(names)}, so their "
                "figures are not on one scale."
            )
    return warnings


def _cautions(summary: Sequence[Row], items: Sequence[Row]) -> list[str]:
    cautions = []
    by_topic = [row for row in summary if row["topic"] != TOTAL]
    if (fewest := min(row["n_models"] for row in by_topic)) < _FEW_MODELS:
        cautions.append(f"With only {fewest} models, a topic's correlation means little.")
    if undefined := sum(row["spearman"] is None for row in by_topic):
        cautions.append(
            f"{undefined} of {len(by_topic)} correlations are undefined, since all models tie on "
            "one side. The means leave them out."
        )
    if flagged := [f"{item['model']} on {item['topic']}" for item in items if item["flag"]]:
        names = listing(list(dict.fromkeys(flagged)))
        cautions.append(f"These repeat themselves or say nothing, and still count: {names}.")
    return cautions
