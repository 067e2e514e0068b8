"""Which model's responses scatter least, over all topics and on each."""

import json
import math
import statistics
from collections.abc import Sequence

from offline_eval.methods.dispersion.control import what_is_known
from offline_eval.methods.dispersion.schema import CountRow, ResponseItem
from offline_eval.methods.dispersion.settings import DispersionSettings
from offline_eval.methods.verdict import (
    DISPERSION_UNIT,
    Cell,
    Figure,
    Measure,
    Verdict,
    conclude,
    grouped,
    rank,
)
from offline_eval.results.result import Evaluation, short_hash
from offline_eval.text.words import listing

Dispersion = Evaluation[DispersionSettings, CountRow, ResponseItem]


def figure(rows: Sequence[CountRow], result: Dispersion) -> Figure:
    """One model's mean count by one embedding, over the topics of `rows`."""
    embedding = rows[0]["embedding"]
    mean = statistics.fmean(row["interpolated"] for row in rows)
    # The topics are sampled apart, so their errors add in squares.
    margin = math.hypot(*(r["interpolated_ci"][1] - r["interpolated"] for r in rows)) / len(rows)
    unused = {"rss": "encoder", "sentence": "references"}.get(embedding, "")
    terms = result.settings.conditions(unused)
    terms["topics"] = sorted(_topic_hash(row, result) for row in rows)
    terms["n"] = sorted({row["n"] for row in rows})
    measure = Measure(f"dispersion ({embedding})", DISPERSION_UNIT, ".1f", "lower")
    flag = min(filter(None, (row["flag"] for row in rows)), default=None) or _ignorance(rows)
    size = sum(row["n"] for row in rows)
    bounds = [max(0, mean - margin), mean + margin]
    return Figure(rows[0]["model"], measure, mean, bounds, size, terms, flag=flag)


def _ignorance(rows: Sequence[CountRow]) -> str | None:
    unknown = sum(row.get("known") is False for row in rows)
    if not unknown:
        return None
    some = f" of {unknown} of the {len(rows)} topics" if unknown < len(rows) else ""
    return f"shows no knowledge{some}"


def figures(result: Dispersion) -> list[Figure]:
    groups = grouped(result.summary, lambda row: (row["embedding"], row["model"]))
    return [figure(rows, result) for rows in groups.values()]


def verdict(result: Dispersion) -> Verdict:
    embeddings = grouped(result.summary, lambda row: row["embedding"])
    first = next(iter(embeddings.values()))
    if result.settings.controls:
        return _against_control(first, result)
    if len({row["model"] for row in first}) == 1:
        counts = listing([f"{row['dispersion']} on {row['topic']}" for row in first])
        alone = "A count means something only beside another model's."
        return Verdict([f"The response dispersion of {first[0]['model']} is {counts}. {alone}"])
    conclusions = []
    ranks = {}
    for embedding, rows in embeddings.items():
        topics = grouped(rows, lambda row: row["topic"])
        by = f"by {embedding}, on" if len(embeddings) > 1 else "on"
        if len(topics) > 1:
            conclusions += _ranked(rows, result, f"{by} all {len(topics)} topics together")[0]
        for topic, of_topic in topics.items():
            sentences, ranks[f"{embedding} {topic}"] = _ranked(of_topic, result, f'{by} "{topic}"')
            if rows is first or len(topics) == 1:
                conclusions += sentences
    return Verdict(list(dict.fromkeys(conclusions)), [], ranks)


def _against_control(rows: Sequence[CountRow], result: Dispersion) -> Verdict:
    sentences = []
    for topic, of_topic in grouped(rows, lambda row: row["topic"]).items():
        sentences += what_is_known(of_topic)
        knowing = [row["model"] for row in of_topic if row["known"]]
        firmest = [row for row in of_topic if len(row["lower_than"]) == len(knowing) - 1]
        if firmest and len(knowing) > 1:
            sentences.append(
                f'Of those that know "{topic}", {firmest[0]["model"]} answers most firmly. '
                "That does not show that it knows most."
            )
    return Verdict(sentences)


def _ranked(
    rows: Sequence[CountRow], result: Dispersion, scope: str
) -> tuple[list[str], dict[str, Cell]]:
    found = [
        figure(of_model, result) for of_model in grouped(rows, lambda row: row["model"]).values()
    ]
    groups = grouped(found, lambda each: json.dumps(each.conditions)).values()
    sentences: list[str] = []
    cells: dict[str, Cell] = {}
    if len(groups) > 1:
        sizes = listing(sorted(f"{each.subject} has {each.n:,}" for each in found))
        sentences.append(
            f"Models with other topics or unequal numbers of responses are not compared {scope}, "
            f"since the count grows with that number ({sizes})."
        )
    for alike in groups:
        of_model = rank({each.subject: each for each in alike})
        cells |= of_model
        if len(alike) > 1:
            sentences += conclude(of_model, alike[0].measure, scope)
    return sentences or [f"One model alone has responses {scope}."], cells


def _topic_hash(row: CountRow, result: Dispersion) -> str:
    if "topic_hash" in row:
        return row["topic_hash"]
    if result.settings.no_text:  # its "topic 1" could be anything
        return short_hash(row["topic"], result.settings.prompt_hash or json.dumps(result.summary))
    return short_hash(row["topic"], (result.settings.questions or {}).get(row["topic"]) or "")
