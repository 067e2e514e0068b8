"""Real engines' translations of short sources, with people's labels."""

import math
import random
import statistics
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.heads.ratings import read_rows
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.text import clean
from offline_eval.stats.grouping import grouped
from offline_eval.values.ratings import Rated, RatedSet
from offline_eval.values.request import stable_seed
from offline_eval.values.translations import Hypothesis, LanguagePair

# The texts to take from each file: of those with a major error, and of all.
TAKEN = {
    "bio": (70, 130),
    "ced21": (150, 220),
    "mlqe-da": (110, 200),
    "qrev": (120, 230),
    "chat22": (1000, 320),
    "esa24": (1000, 330),
    "hallucinations": (1000, 0),
    "mozilla": (60, 100),
}


class Labelled(NamedTuple):
    hypothesis: Hypothesis
    rating: float
    # None where the rating lies between.
    major: bool | None
    # How many of the file's rows it stands for.
    stands_for: float = 1.0

    @property
    def is_reported(self) -> bool:
        """The test sets are split by source: one half sets thresholds, and the other reports."""
        return stable_seed(self.hypothesis.source) % 2 == 1


class ShortSet(NamedTuple):
    name: str
    languages: LanguagePair
    scale: str
    rows: list[Labelled]


def short_sets(data: Path, part: str) -> list[ShortSet]:
    """`part` is "fit" or "test"."""
    return [_sample(path) for path in sorted((data / "short-errors" / part).glob("*.jsonl"))]


def as_fitted(short: ShortSet) -> RatedSet:
    """A row for each text, with its label as an MQM rating."""
    rows = []
    for same in grouped(short.rows, _texts).values():
        root = statistics.fmean(math.sqrt(_penalty(short, row)) for row in same)
        hypothesis = same[0].hypothesis
        rows.append(Rated(hypothesis, 0 - root**2, hypothesis.source, derived=True))
    return RatedSet(short.languages, rows)


def _penalty(short: ShortSet, row: Labelled) -> float:
    """A good translation must cost alike in every set, or its language would get the blame."""
    if short.scale == "DA":
        return 10 * (1 - row.rating / 100) ** 2
    if short.scale == "critical":
        return 5 if row.major else 0.25
    # The reviews' raters marked every word of an error.
    return min(-row.rating / 2, 5) if short.name == "qrev" else min(-row.rating, 7)


def _sample(path: Path) -> ShortSet:
    """Errors are rare, so more of them are taken. Each of the two kinds is a fair sample."""
    name, pair = path.stem.split(".")
    stored = [row for row in read_rows(path) if clean(row["translation"])]
    sources = {source: n for n, source in enumerate(dict.fromkeys(r["source"] for r in stored), 1)}
    rows = [_labelled(row, sources[row["source"]]) for row in stored]
    texts = list(dict.fromkeys(map(_texts, rows)))
    random.Random(stable_seed(path.name)).shuffle(texts)
    wrong = {_texts(row) for row in rows if row.major}
    wrong_count, any_count = TAKEN[name]
    wrong_taken = set([text for text in texts if text in wrong][:wrong_count])
    any_taken = set(texts[:any_count])
    taken = [row for row in rows if _texts(row) in (wrong_taken if row.major else any_taken)]
    in_file = Counter(row.major for row in rows)
    in_sample = Counter(row.major for row in taken)
    taken = [row._replace(stands_for=in_file[row.major] / in_sample[row.major]) for row in taken]
    languages = parse_pair(pair.replace("-", ":", 1))
    return ShortSet(name, languages, stored[0]["scale"], taken)


def _labelled(row: dict, segment: int) -> Labelled:
    note = clean(row.get("note") or "") or None
    texts = clean(row["source"]), clean(row["translation"])
    hypothesis = Hypothesis(row["system"], segment, *texts, note=note)
    # Mozilla's rows say only whether a localizer corrected the string.
    major = row["major"] is None if row["scale"] == "edit" else row["major"]
    return Labelled(hypothesis, row["human"], major)


def _texts(row: Labelled) -> tuple[str, str]:
    return row.hypothesis.source, row.hypothesis.translation
