"""A result as mt-metrics-eval lays out scores: a line for each system and segment."""

from offline_eval.errors import InputError
from offline_eval.methods.gemba.items import Gemba
from offline_eval.values.dataset import Hypothesis, ScoreSet, score_file_name

_MOST_SCORE_LINES = 5_000_000
_FEW_LINES = 10_000
_MOST_SPARSE = 100


def check_score_lines(systems: int, last_segment: int, place: str, segments: int = 0) -> None:
    if segments and last_segment > max(_MOST_SPARSE * segments, _FEW_LINES):
        raise InputError(
            f"{place}: a score file knows a segment only by its line, and numbers up to "
            f"{last_segment:,} for {segments:,} segments look like IDs. Save another format."
        )
    if systems * last_segment > _MOST_SCORE_LINES:
        raise InputError(
            f"{place}: a score file has a line for each system and each number up to the last "
            f"segment, {last_segment:,}. That is over {_MOST_SCORE_LINES:,} lines. Number the "
            "segments from 1, without gaps."
        )


def score_set(result: Gemba, origin: str) -> ScoreSet:
    """The result as a metric's scores, for `meta`."""
    settings = result.settings
    hypotheses = []
    scores = {(score_file_name(i["system"]), i["segment"]): i["score"] for i in result.items}
    numbers = range(1, settings.last_segment + 1)
    systems = dict.fromkeys(system for system, _ in scores)
    check_score_lines(len(systems), settings.last_segment, origin)
    segments = {name: [scores.get((name, number)) for number in numbers] for name in systems}
    for item in result.items:
        if item["translation"] is not None:
            texts = item["source"] or "", item["translation"], item["reference"]
            hypotheses.append(Hypothesis(score_file_name(item["system"]), item["segment"], *texts))
    name = f"{settings.metric} {settings.model['name']}"
    return ScoreSet(name, origin, settings.pair, segments, None, tuple(hypotheses))
