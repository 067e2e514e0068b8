"""Count the singular values of each model's responses on each topic. Fewer means more knowledge."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from offline_eval.methods.dispersion.asking import Collected
from offline_eval.methods.dispersion.control import firmness, is_firm, standing
from offline_eval.methods.dispersion.embedding import count_with_interval, embed
from offline_eval.methods.dispersion.result import (
    KNOWN,
    REPEATS_ITSELF,
    CountRow,
    Description,
    Dispersion,
    DispersionSettings,
    ResponseItem,
)
from offline_eval.methods.dispersion.verdict import figure
from offline_eval.results.notice import Notice, caveat, warning
from offline_eval.results.result import Result
from offline_eval.stats.grouping import grouped
from offline_eval.stats.paired import against, finding
from offline_eval.text.names import short_hash
from offline_eval.text.words import counted
from offline_eval.values.questions import Response

_COMMONEST_KEPT = 5
_REPEATING_SHARE = 0.9
_SILENT_SHARE = 0.25
_ECHOING_SHARE = 0.5
_WIDE_LENGTH_RATIO = 1.5


def dispersion(
    collected: Collected,
    settings: DispersionSettings,
    references: Sequence[str],
    vectors: Mapping[str, np.ndarray],
) -> Dispersion:
    """With no `references`, the responses are their own. `vectors` are the encoder's."""
    responses = collected.responses
    items = [
        ResponseItem(model=each.model, topic=each.topic, response=each.text, cut_off=each.cut_off)
        for each in responses
    ]
    result: Dispersion = Result("dispersion", settings, [], items)
    counts = _counts(responses, settings, references, vectors)
    if collected.on_controls:
        on_controls = [
            each._replace(topic="") for each in next(iter(collected.on_controls.values()))
        ]
        _hold_against(counts, _counts(on_controls, settings, references, vectors), collected)
    for rows in grouped(counts, lambda row: (row["topic"], row["embedding"])).values():
        _mark_lower(rows, result)
        result.summary += sorted(rows, key=lambda row: row["interpolated"])
    described = [row for row in counts if row["embedding"] == settings.embeddings[0]]
    # Beside a control, the standing allows for all that these tell of.
    result.notices = (
        _notices(described) if settings.reply != "name" or not settings.controls else []
    )
    if settings.reply != "name":
        result.notices += _uneven_lengths(described)
    return result


def _hold_against(
    rows: Sequence[CountRow], controls: Sequence[CountRow], collected: Collected
) -> None:
    plain = {(each["model"], each["embedding"]): each for each in controls}
    for (model, topic), same in grouped(rows, lambda row: (row["model"], row["topic"])).items():
        kinds = [
            firmness(
                kind,
                [each for each in collected.on_topics[kind] if each[:2] == (model, topic)],
                [each for each in on_controls if each.model == model],
            )
            for kind, on_controls in collected.on_controls.items()
        ]
        found = standing(kinds, (model, topic) not in collected.unfamiliar)
        for row in same:
            control = plain[model, row["embedding"]]
            row["control"] = control["interpolated"]
            row["control_ci"] = control["interpolated_ci"]
            row["control_commonest"] = control["commonest"]
            row["firmness"] = kinds
            row["standing"] = found
            row["known"] = found == KNOWN
            # One name is a firm opinion, from a model that has none where there is nothing to know.
            if row["known"] and is_firm(kinds[0]):
                row["flag"] = None


def _counts(
    responses: Sequence[Response],
    settings: DispersionSettings,
    references: Sequence[str],
    vectors: Mapping[str, np.ndarray],
) -> list[CountRow]:
    rows = []
    for group in grouped(responses, lambda each: (each.topic, each.model)).values():
        texts = [each.text for each in group]
        description = _describe(group, settings)
        for embedding in settings.embeddings:
            matrix = embed(embedding, texts, references or texts, vectors)
            square = embedding != "sentence" and not references
            rows.append(_count(description, embedding, matrix, square, settings.center))
    return rows


def _count(
    description: Description, embedding: str, matrix: np.ndarray, square: bool, center: bool
) -> CountRow:
    count, interval = count_with_interval(matrix, square, center)
    return {
        **description,
        "embedding": embedding,
        "dispersion": count.whole,
        "ci": [math.ceil(bound) for bound in interval],
        "interpolated": count.interpolated,
        "interpolated_ci": interval,
        "explained": [round(share, 4) for share in count.explained[: 2 * count.whole]],
        "lower_than": [],
        "control": None,
        "known": None,
        "standing": None,
        "firmness": [],
        "control_ci": None,
        "control_commonest": None,
    }


def _describe(responses: Sequence[Response], settings: DispersionSettings) -> Description:
    texts = [response.text for response in responses]
    topic = responses[0].topic
    empty = sum(not any(map(str.isalnum, text)) for text in texts)
    spellings = Counter("".join(filter(str.isalnum, text.casefold())) for text in texts)
    flag = None
    if empty >= _SILENT_SHARE * len(texts):
        flag = "says nothing"
    elif settings.reply == "name" and _echoes(texts, topic) > _ECHOING_SHARE * len(texts):
        flag = "repeats the topic"
    elif max(spellings.values()) >= _REPEATING_SHARE * len(texts):
        flag = REPEATS_ITSELF
    return {
        "model": responses[0].model,
        "topic": topic,
        "topic_hash": short_hash(topic, (settings.questions or {}).get(topic) or ""),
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


def _echoes(names: Sequence[str], topic: str) -> int:
    """A model can make a name of the topic's own words, firmly and with no knowledge."""
    words = {word for word in re.findall(r"\w+", topic.casefold()) if len(word) > 3}
    return sum(not words.isdisjoint(re.findall(r"\w+", name.casefold())) for name in names)


def _mark_lower(rows: Sequence[CountRow], result: Dispersion) -> None:
    ranked = (row for row in rows if not figure([row], result).flag)
    for alike in grouped(ranked, lambda row: row["n"]).values():
        samples = {row["model"]: figure([row], result).sample() for row in alike}
        for row in alike:
            tests = against(row["model"], samples)
            row["lower_than"] = [name for name in tests if finding(tests[name]) == "better"]


def _notices(described: Sequence[Description]) -> list[Notice]:
    notices = []
    for row in described:
        model = row["model"]
        topic = row["topic"]
        if row["flag"]:
            text = f'$model {row["flag"]} on "$topic". That gives a low count, and shows nothing.'
            notices.append(warning(text, "Read its responses.", model=model, topic=topic))
        elif row["empty"]:
            text = f'$model gave {counted(row["empty"], "empty response")} on "$topic".'
            notices.append(warning(text, count=row["empty"], model=model, topic=topic))
    for model, rows in grouped(described, lambda row: row["model"]).items():
        if cut := sum(row["cut_off"] for row in rows):
            text = f"{cut:,} of {sum(row['n'] for row in rows):,} responses of $model were cut off."
            notices.append(warning(text, "Raise `max_tokens` for longer ones.", cut, model=model))
    return notices


def _uneven_lengths(described: Sequence[Description]) -> list[Notice]:
    by_topic = grouped(described, lambda row: row["topic"])
    lengths = {topic: [row["mean_length"] for row in rows] for topic, rows in by_topic.items()}
    if uneven := [t for t, rows in lengths.items() if max(rows) > _WIDE_LENGTH_RATIO * min(rows)]:
        text = "One model's responses are much longer than another's on $topics."
        return [caveat(f"{text} Length moves the count, so style may decide.", topics=uneven)]
    return []
