"""Rows with people's MQM ratings and error spans: news, talks and biomedical abstracts."""

import dataclasses
import json
import math
import random
import statistics
from collections import defaultdict
from pathlib import Path

from offline_eval.judge.mqm import MQM_FLOOR
from offline_eval.methods.check_judge.damage import DAMAGES
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.text import clean
from offline_eval.values.ratings import Rated, RatedSet, Span
from offline_eval.values.request import stable_seed
from offline_eval.values.translations import Hypothesis

# The segments to take from each file of the pool.
SEGMENTS = {
    "news.en-de": 190,
    "news.zh-en": 120,
    "news.en-ru": 20,
    "ted.en-de": 110,
    "ted.zh-en": 110,
    "bio.de-en": 16,
    "bio.en-es": 16,
    "bio.en-fr": 16,
    "bio.en-it": 16,
    "bio.en-zh": 16,
    "bio.es-en": 16,
    "bio.fr-en": 16,
}
TRANSLATIONS_A_SEGMENT = 8
_DAMAGE_WEIGHT = 0.1
# What each kind of damage costs, in MQM points.
PENALTIES = {
    "untranslated": 25,
    "swapped segment": 25,
    "scrambled words": 15,
    "dropped clause": 5,
    "invented content": 5,
    "changed number": 5,
}


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def as_rated(row: dict, segment: int) -> Rated:
    translation = clean(row["translation"])
    reference = clean(row["reference"] or "") or None
    hypothesis = Hypothesis(row["system"], segment, clean(row["source"]), translation, reference)
    spans = None
    # The offsets hold only for the text as it was rated.
    if row["spans"] is not None and translation == row["translation"].rstrip():
        spans = tuple(Span(s["start"], s["end"], _severity(s)) for s in row["spans"])
    return Rated(hypothesis, row["human"], row["document"], rater=str(row["rater"]), spans=spans)


def with_no_reference(row: Rated) -> Rated:
    return dataclasses.replace(row, hypothesis=dataclasses.replace(row.hypothesis, reference=None))


def rated_sets(data: Path) -> list[RatedSet]:
    """Two sets a file: its segments go in turn to the prompt with a reference, and without."""
    sets = []
    for name, count in SEGMENTS.items():
        ranked = sorted(_segments(data / "span-pool" / f"{name}.jsonl"), key=_worth, reverse=True)
        pool = [segment[0].hypothesis.translation for segment in ranked]
        referenced = []
        alone = []
        for place, segment in enumerate(ranked[:count]):
            rows = segment + _damaged(segment, pool, name)
            if place % 2:
                referenced += [row for row in rows if row.hypothesis.reference]
            else:
                alone += map(with_no_reference, rows)
        pair = parse_pair(name.partition(".")[2])
        sets += [RatedSet(pair, referenced), RatedSet(pair, alone)]
    return sets


def set_names() -> list[str]:
    """The kind of text in each of the `rated_sets`."""
    return [name.partition(".")[0] for name in SEGMENTS for _ in range(2)]


def _severity(span: dict) -> str:
    return "minor" if span["severity"] == "minor" else "major"


def _segments(path: Path) -> list[list[Rated]]:
    by_segment = defaultdict(list)
    for row in read_rows(path):
        by_segment[row["document"], row["segment"]].append(row)
    segments = []
    for number, rows in enumerate(by_segment.values(), 1):
        chance = random.Random(stable_seed(path.name, number))
        people = [row["translation"] for row in rows if row["by_person"]]
        machines = [row["translation"] for row in rows if not row["by_person"]]
        chance.shuffle(people)
        chance.shuffle(machines)
        texts = list(dict.fromkeys(filter(clean, people[:2] + machines)))[:TRANSLATIONS_A_SEGMENT]
        if len(texts) >= 3:
            # A text that several systems gave is decoded once, and keeps each of its ratings.
            segments.append([as_rated(r, number) for r in rows if r["translation"] in texts])
    return segments


def _worth(segment: list[Rated]) -> float:
    """Short segments on which people told systems apart teach most for their tokens."""
    size = statistics.fmean(len(row.hypothesis.translation.encode()) for row in segment)
    return statistics.pstdev(math.sqrt(-row.rating) for row in segment) / (size + 60)


def _damaged(segment: list[Rated], pool: list[str], name: str) -> list[Rated]:
    best = max(segment, key=lambda row: row.rating)
    chance = random.Random(stable_seed(name, best.hypothesis.segment))
    kind = chance.choice([*PENALTIES, "dropped clause", "changed number"])
    text = DAMAGES[kind](best.hypothesis, pool, chance)
    if not text or text == best.hypothesis.translation:
        return []
    spoiled = dataclasses.replace(best.hypothesis, system=kind, translation=text)
    rating = max(MQM_FLOOR, best.rating - PENALTIES[kind])
    return [
        Rated(spoiled, rating, best.document, damaged=True, rater=best.rater, weight=_DAMAGE_WEIGHT)
    ]
