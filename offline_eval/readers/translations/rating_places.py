"""Find the translation that each row of a table of ratings is about."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence

from offline_eval.errors import InputError
from offline_eval.readers.text import ReadContext
from offline_eval.text.words import counted, listing
from offline_eval.values.options import File
from offline_eval.values.ratings import Matched, Rated, Review
from offline_eval.values.translations import Hypothesis


def match_ratings(
    reviews: Sequence[Review],
    hypotheses: Sequence[Hypothesis],
    scores: Mapping[Hypothesis, float | None],
) -> Matched:
    """A reviewer may have edited a translation. The score beside it then shows what was rated."""
    by_number = {(each.system, str(each.segment)): each for each in hypotheses}
    by_name = {(each.system, _name(each)): each for each in hypotheses}
    systems = sorted({each.system for each in hypotheses})
    ratings: dict[Hypothesis, list[float]] = defaultdict(list)
    matched = Matched([], set(), [], [])
    for review in reviews:
        if not review.system and len(systems) > 1:
            raise InputError(f"{review.place}: the system is empty. Fill it in, or remove the row.")
        system = review.system or systems[0]
        # A review has the number too, which tells apart segments that share an ID.
        found = by_number.get((system, review.segment))
        if not found or review.name != _name(found):
            found = by_name.get((system, review.name))
        if not found:
            matched.unknown.append(review.place)
        elif _is_about(review, found, scores.get(found)):
            ratings[found].append(review.rating)
            matched.doubtful.update([found] if review.doubtful else [])
        else:
            matched.changed.append(review)
    # Several people's ratings of one translation count as their mean.
    matched.rated.extend(Rated(each, statistics.fmean(given)) for each, given in ratings.items())
    return matched


def note_unmatched(matched: Matched, table: File, context: ReadContext) -> None:
    if places := matched.unknown:
        text = f"Left out {counted(len(places), 'rating')} whose ID or system matches nothing"
        context.gap("unread", table, len(places), f"{text}: {listing(places, 3)}.")
    if places := [review.place for review in matched.changed]:
        text = f"Left out {counted(len(places), 'rating')} of another text than was judged"
        context.gap("unread", table, len(places), f"{text}: {listing(places, 3)}.")


def check_any(matched: Matched, hypotheses: Sequence[Hypothesis], table: str) -> None:
    if not matched.rated:
        raise InputError(
            f"{table} has no rating of these translations. Fill in its rating column, and use the "
            f"result's IDs and systems: {listing(sorted({each.system for each in hypotheses}))}."
        )


def _name(hypothesis: Hypothesis) -> str:
    return hypothesis.identifier or str(hypothesis.segment)


def _is_about(review: Review, hypothesis: Hypothesis, score: float | None) -> bool:
    if len({review.translation, hypothesis.translation} - {""}) < 2:
        return True
    return (
        score is not None and review.score == round(score, 2) and review.source == hypothesis.source
    )
