"""`meta` on a table of ratings, such as a review workbook: which of them count."""

from collections.abc import Mapping, Sequence

from offline_eval.errors import InputError
from offline_eval.methods.gemba.items import Gemba
from offline_eval.methods.meta.evaluate import Meta, meta
from offline_eval.methods.meta.settings import MetaSettings
from offline_eval.methods.meta.sparse import has_rivals, score_sets
from offline_eval.results.notice import Notice, caveat, warning
from offline_eval.values.dataset import Rated


def against_ratings(
    found: Sequence[tuple[Rated, bool]],
    table: str,
    results: Mapping[str, Gemba],
    are_penalties: bool,
    seed: int,
) -> Meta:
    """With each rating comes whether its row was chosen for being in doubt."""
    rated, notices = _counting(found, table)
    texts = [row.hypothesis for row in rated]
    people = [-row.rating if are_penalties else row.rating for row in rated]
    scores: dict[str, Sequence[float | None]] = {"people": people}
    for origin, result in results.items():
        name = f"{result.settings.metric} {result.settings.model['name']}"
        if name in scores:
            name = f"{name} ({origin})"
        by_place = {(i["system"], i.get("id") or i["segment"]): i["score"] for i in result.items}
        scores[name] = [by_place.get((h.system, h.identifier or h.segment)) for h in texts]
    pair = next(iter(results.values())).settings.pair
    human, *metrics = score_sets(texts, scores, pair, seed)
    # Systems that were rated on different segments cannot be ranked by their means.
    whole = has_rivals(texts) and all(None not in row for row in human.segments.values())
    settings = MetaSettings(
        ratings=len(rated),
        by_system=whole,
        lower_is_better=["people"] if are_penalties else [],
        seed=seed,
    )
    agreement = meta([human], metrics, (), settings)
    agreement.notices += notices
    return agreement


def _counting(found: Sequence[tuple[Rated, bool]], table: str) -> tuple[list[Rated], list[Notice]]:
    """The random sample where there is one, since rows that were picked bias agreement."""
    everything = [row for row, _ in found]
    sampled = [row for row, doubtful in found if not doubtful]
    if len(everything) < 2:
        raise InputError(f"The ratings are too few: {table} has one. Rate some more rows.")
    if len(sampled) == len(everything):
        return everything, []
    if len(sampled) >= 2:
        text = f"Only the {len(sampled):,} ratings of the random sample count"
        return sampled, [warning(f"{text}, not the doubtful rows.")]
    text = "The rated rows were chosen for being in doubt, which biases agreement."
    return everything, [caveat(text, "Rate the rows that are marked random.")]
