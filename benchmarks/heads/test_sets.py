"""The rated test sets. Nothing is fitted on them."""

from pathlib import Path

from benchmarks.heads.ratings import as_rated, read_rows
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.parallel import read_parallel
from offline_eval.readers.translations.scores import read_scores
from offline_eval.values.ratings import Rated, RatedSet

TUNING = range(1, 101)
TESTING = range(101, 201)


def wmt22(data: Path, segments: range) -> RatedSet:
    sample = data / "wmt22-sample"
    systems = sorted((sample / "system-outputs/zh-en").glob("*.txt"))
    source = sample / "sources/zh-en.txt"
    reference = sample / "references/zh-en.refA.txt"
    hypotheses = read_parallel(source, systems, reference, None, ReadContext())
    ratings = read_scores(sample / "human-scores/zh-en.mqm.seg.score", ReadContext()).segments
    rows = [
        Rated(each, ratings[each.system][each.segment - 1])
        for each in hypotheses
        if each.segment in segments
    ]
    return RatedSet(parse_pair("zh-en"), rows)


def wmt23(data: Path, pair: str) -> tuple[RatedSet, list[dict[str, float]]]:
    """With each row, the stored scores of other metrics."""
    rows = read_rows(data / "wmt23-sample" / f"{pair}.jsonl")
    places = dict.fromkeys((row["document"], row["segment"]) for row in rows)
    numbers = {place: number for number, place in enumerate(places, 1)}
    rated = [as_rated(row, numbers[row["document"], row["segment"]]) for row in rows]
    return RatedSet(parse_pair(pair), rated), [row["peers"] for row in rows]


def wmt22_peers(data: Path) -> dict[tuple[str, int], dict[str, float]]:
    """Other metrics' stored scores, by system and segment."""
    peers: dict[tuple[str, int], dict[str, float]] = {}
    for path in sorted((data / "wmt22-sample/metric-scores/zh-en").glob("*.seg.score")):
        for system, scores in read_scores(path, ReadContext()).segments.items():
            for segment, score in enumerate(scores, 1):
                peers.setdefault((system, segment), {})[path.name.removesuffix(".seg.score")] = (
                    score
                )
    return peers
