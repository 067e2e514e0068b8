"""GEMBA in rounds: stop when the question is settled, or when the time is up."""

import dataclasses
import random
from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from offline_eval.errors import InputError
from offline_eval.judge.judging import Judge, Scored, judging_notices
from offline_eval.methods.gemba.options import GembaOptions
from offline_eval.methods.gemba.ranking import item_of, summarized, system_row
from offline_eval.methods.gemba.result import Gemba, GembaSettings, Stop
from offline_eval.results.notice import notice, warning
from offline_eval.results.result import Result
from offline_eval.stats.grouping import grouped
from offline_eval.stats.race import Question, Race
from offline_eval.text.words import counted, listing
from offline_eval.values.deadline import Deadline
from offline_eval.values.request import stable_seed
from offline_eval.values.translations import Hypothesis

# Scores a round under the name of a step. None means that the time ran out.
Round = Callable[[Sequence[Hypothesis], str], list[Scored] | None]
_FIRST_TIMED_ROUND = 2
_TIMED_GROWTH = 0.2


def with_question(
    settings: GembaSettings, options: GembaOptions, hypotheses: Sequence[Hypothesis]
) -> GembaSettings:
    until = options.until
    tolerance = None
    if options.tolerance is not None:
        if not 0 <= options.tolerance < 100:
            raise InputError("`tolerance` is a percentage of the scale: at least 0, and under 100.")
        if not (until or settings.baseline):
            raise InputError("`tolerance` is for `until` or `baseline`. Give one of them too.")
        tolerance = options.tolerance * settings.span / 100
    is_gate = bool(until) and options.fail_if_worse
    strict = is_gate or (tolerance is not None and settings.baseline is not None)
    settings = dataclasses.replace(settings, tolerance=tolerance, strict=strict)
    if until is None:
        return settings
    if (until == "baseline") != (settings.baseline is not None):
        raise InputError("`until='baseline'` and `baseline` go together. Give both, or neither.")
    systems = {each.system for each in hypotheses}
    segments = grouped(hypotheses, lambda each: each.segment).values()
    if len(systems) < 2 or not any(_can_race(each, len(systems), settings) for each in segments):
        raise InputError("`until` compares systems. Give two or more, with segments in common.")
    return dataclasses.replace(settings, until=until, tolerance=settings.allowed_loss)


def in_rounds(
    judge: Judge, hypotheses: Sequence[Hypothesis], settings: GembaSettings, deadline: Deadline
) -> Gemba:
    def score(wanted: Sequence[Hypothesis], step: str) -> list[Scored] | None:
        return deadline.within(lambda: dataclasses.replace(judge, step=step).score(wanted))

    judge.check(hypotheses)
    rounds = until_settled if settings.until else until_time_is_up
    return rounds(score, hypotheses, settings)


def until_time_is_up(
    score: Round, hypotheses: Sequence[Hypothesis], settings: GembaSettings
) -> Gemba:
    """All systems get the same random segments. The clock knows no score, so the tests hold."""
    segments = _in_seeded_order(hypotheses, settings.seed)
    done: dict[Hypothesis, Scored] = {}
    start = 0
    while start < len(segments):
        end = start + max(_FIRST_TIMED_ROUND, int(_TIMED_GROWTH * start))
        wanted = [each for segment in segments[start:end] for each in segment]
        scored = score(wanted, _standing(start, _by_mean(done)))
        if scored is None:
            break
        done |= zip(wanted, scored, strict=True)
        start = end
    judged = [each for each in hypotheses if each in done]
    if start >= len(segments):
        return summarized(judged, [done[each] for each in judged], settings)
    result = summarized(judged, [done[each] for each in judged], settings.on(judged))
    text = f"Time ran out after {start:,} of {len(segments):,} segments, taken at random."
    advice = "The same command goes on from here."
    result.notices.append(
        notice("unjudged", f"{text} The rest are still open.", advice, len(segments) - start)
    )
    return result


def until_settled(score: Round, hypotheses: Sequence[Hypothesis], settings: GembaSettings) -> Gemba:
    systems = sorted({each.system for each in hypotheses})
    segments = _in_seeded_order(hypotheses, settings.seed)
    raced = [
        {each.system: each for each in segment}
        for segment in segments
        if _can_race(segment, len(systems), settings)
    ]
    race = _race(raced, systems, settings)
    present = np.array([[name in segment for segment in raced] for name in systems])
    done: dict[Hypothesis, Scored] = {}
    timed_out = False
    while (cells := race.next_round()).any():
        places = zip(*np.nonzero(cells & present), strict=True)
        wanted = [raced[segment][systems[system]] for system, segment in places]
        order = [systems[index] for index in race.order()] if done else []
        scored = score(wanted, _standing(int(race.judged.any(axis=0).sum()), order))
        if scored is None:
            timed_out = True
            break
        scores = np.full(cells.shape, np.nan)
        scores[cells & present] = np.array([each.score for each in scored], float)
        race.record(cells, scores[cells])
        done |= zip(wanted, scored, strict=True)
    unsettled = [[systems[above], systems[below]] for above, below in race.open_claims()]
    stop = Stop(judged=len(done), possible=int(present.sum()), open=unsettled)
    if unsettled:
        stop["timed_out"] = timed_out
    in_order = {each: done[each] for each in hypotheses if each in done}
    result = _raced(race, systems, in_order, dataclasses.replace(settings, stop=stop))
    unraced = [each for each in segments if not _can_race(each, len(systems), settings)]
    if partial := sorted(each[0].segment for each in unraced):
        whose = "the baseline does not translate" if settings.baseline else "some system lacks"
        text = f"Left out {counted(len(partial), 'segment')} that {whose}: {listing(partial)}."
        result.notices.append(warning(text, count=len(partial)))
    return result


def _can_race(segment: Sequence[Hypothesis], systems: int, settings: GembaSettings) -> bool:
    """Against a baseline, each system counts on what those two share."""
    if settings.baseline:
        return any(each.system == settings.baseline and each.translation for each in segment)
    return len(segment) == systems


def _race(
    segments: list[dict[str, Hypothesis]], systems: list[str], settings: GembaSettings
) -> Race:
    pivot = settings.baseline or systems[0]
    columns = []
    for segment in segments:
        versions = [segment.get(name, segment[pivot]) for name in systems]
        texts = [(each.translation, each.reference) for each in versions]
        # The first system with the same texts stands for them all.
        columns.append([texts.index(text) for text in texts])
    present = np.array([[name in segment for segment in segments] for name in systems])
    lowest, highest = settings.scale
    question = cast(Question, settings.until)
    baseline = systems.index(pivot)
    return Race(
        np.array(columns).T,
        highest - lowest,
        settings.allowed_loss,
        question,
        baseline,
        settings.strict,
        present,
    )


def _raced(
    race: Race, systems: list[str], done: dict[Hypothesis, Scored], settings: GembaSettings
) -> Gemba:
    """Systems have segments of their own, so a score is the pivot's mean plus a paired lead."""
    items = [item_of(*pair) for pair in done.items()]
    by_system = grouped(items, lambda item: item["system"])
    order = race.order()
    leads = race.estimates()
    pivot = systems.index(settings.baseline) if settings.baseline else order[0]
    rows = []
    for name in systems:
        judged = by_system.get(name, [])
        scored = [item for item in judged if item["score"] is not None]
        rows.append(system_row(name, judged, scored, settings))
    level = rows[pivot]["score"]
    lowest, highest = settings.scale
    for row, lead in zip(rows, leads - leads[pivot], strict=True):
        row["ci"] = None
        row.pop("domains", None)
        row.pop("errors", None)
        if level is not None and row["score"] is not None:
            row["score"] = float(min(max(level + lead, lowest), highest))
            row["difference"] = float(lead)
    notices = judging_notices(list(done.values()))
    return Result("gemba", settings, [rows[index] for index in order], items, notices)


def _in_seeded_order(hypotheses: Sequence[Hypothesis], seed: int) -> list[list[Hypothesis]]:
    segments = grouped(hypotheses, lambda each: each.segment)
    numbers = sorted(segments)
    random.Random(stable_seed(seed, "rounds")).shuffle(numbers)
    return [segments[number] for number in numbers]


def _by_mean(done: dict[Hypothesis, Scored]) -> list[str]:
    scored = [each for each in done if done[each].score is not None]
    by_system = grouped(scored, lambda each: each.system)
    return sorted(
        by_system, key=lambda name: -np.mean([done[h].score or 0 for h in by_system[name]])
    )


def _standing(segments: int, order: Sequence[str]) -> str:
    return f"after {counted(segments, 'segment')}, {' > '.join(order)}" if order else "first round"
