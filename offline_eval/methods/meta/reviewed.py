"""`meta` on a table of ratings, such as a review workbook: which of them count."""

from collections.abc import Mapping, Sequence

from offline_eval.errors import InputError
from offline_eval.methods.gemba.items import Gemba, hypotheses_of
from offline_eval.methods.gemba.schema import GembaItem
from offline_eval.methods.meta.evaluate import Meta, meta
from offline_eval.methods.meta.evidence import Evidence
from offline_eval.methods.meta.settings import MetaSettings
from offline_eval.methods.meta.sparse import has_rivals, score_sets
from offline_eval.results.notice import Notice, caveat, warning
from offline_eval.text.words import counted
from offline_eval.values.dataset import Hypothesis, Matched, Rated


def against_ratings(
    found: Matched, table: str, results: Mapping[str, Gemba], are_penalties: bool, seed: int
) -> Meta:
    rated, notices = _counting(found, table)
    texts = [row.hypothesis for row in rated]
    people = [-row.rating if are_penalties else row.rating for row in rated]
    scores: dict[str, Sequence[float | None]] = {"people": people}
    evidence = Evidence()
    for origin, result in results.items():
        name = f"{result.settings.metric} {result.settings.model['name']}"
        if name in scores:
            name = f"{name} ({origin})"
        items = _items_for(texts, result)
        others = sum(item is None for item in items)
        if 2 * others > len(items):
            raise InputError(
                f"{origin} judged other texts than {others:,} of the {len(items):,} that {table} "
                "rates. Leave it out, or have its translations rated."
            )
        if others:
            text = (
                f"$metric judged other texts than {others:,} of the rated ones. "
                "Those ratings do not count for it."
            )
            notices.append(caveat(text, metric=name))
        scores[name] = evidence.usable_scores(name, result, items)
    pair = next(iter(results.values())).settings.pair
    human, *metrics = score_sets(texts, scores, pair, seed)
    # Systems that were rated on different segments cannot be ranked by their means.
    whole = has_rivals(texts) and all(None not in row for row in human.segments.values())
    settings = MetaSettings(
        ratings=len(rated),
        by_system=whole,
        lower_is_better=["people"] if are_penalties else [],
        seed=seed,
        fitted_on=evidence.fitted_on,
        learned_nothing=evidence.learned_nothing,
    )
    agreement = meta([human], metrics, (), settings)
    agreement.notices += notices + evidence.notices
    return agreement


def _items_for(texts: Sequence[Hypothesis], result: Gemba) -> list[GembaItem | None]:
    """None where the result has another translation there."""
    judged = list(zip(hypotheses_of(result), result.items, strict=True))
    by_number = {(h.system, h.identifier, h.segment): item for h, item in judged}
    by_name = {(h.system, h.identifier): item for h, item in judged if h.identifier}
    items = []
    for text in texts:
        item = by_number.get((text.system, text.identifier, text.segment))
        item = item or by_name.get((text.system, text.identifier or ""))
        # A result that was saved without its text cannot be checked.
        differs = item and text.source and item["translation"] not in (None, text.translation)
        items.append(None if differs else item)
    return items


def _counting(found: Matched, table: str) -> tuple[list[Rated], list[Notice]]:
    """The random sample where there is one, since rows that were picked bias agreement."""
    if len(found.rated) < 2:
        raise InputError(f"The ratings are too few: {table} has one. Rate some more rows.")
    notices = []
    if found.changed:
        text = (
            f"The figures leave out {counted(len(found.changed), 'rating')} whose translation was "
            "changed. People mend the worst, so that biases agreement."
        )
        notices.append(caveat(text, "Put the judged text back, and corrections into a comment."))
    sampled = [row for row in found.rated if row.hypothesis not in found.doubtful]
    if not found.doubtful:
        return found.rated, notices
    if len(sampled) >= 2:
        text = f"Only the {len(sampled):,} ratings of the random sample count"
        return sampled, [*notices, warning(f"{text}, not the doubtful rows.")]
    text = "The rated rows were chosen for being in doubt, which biases agreement."
    return found.rated, [*notices, caveat(text, "Rate the rows that are marked random.")]
