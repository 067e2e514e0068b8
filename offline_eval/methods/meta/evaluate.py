"""Which scores and ratings count, under which name and sign, before they are held together."""

import dataclasses
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from offline_eval.agreement.figures import meta
from offline_eval.agreement.result import Meta, MetaSettings
from offline_eval.agreement.score_sets import has_rivals, score_sets
from offline_eval.errors import InputError
from offline_eval.judge.scores import GembaItem, Judged, compared_items, hypotheses_of, score_set
from offline_eval.results.notice import Notice, caveat, warning
from offline_eval.text.names import distinct_names
from offline_eval.text.words import counted
from offline_eval.values.ratings import Matched, Rated, ScoreSet
from offline_eval.values.translations import Hypothesis


@dataclass
class Evidence:
    """It gathers the names of the metrics that these ratings cannot speak for."""

    fitted_on: list[str] = field(default_factory=list)
    learned_nothing: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    def usable_scores(
        self, name: str, result: Judged, rated: Sequence[GembaItem | None]
    ) -> list[float | None]:
        """A few such ratings are left out. Where they are most, the verdict says so."""
        seen = [bool(item and item.get("fitted_on")) for item in rated]
        scores = [item["score"] if item else None for item in rated]
        if result.settings.head_learned is False:
            self.learned_nothing.append(name)
        if 2 * sum(seen) > len(seen):
            self.fitted_on.append(name)
        elif any(seen):
            text = (
                f"The head of $metric was fitted on {sum(seen):,} of the translations. "
                "They are left out."
            )
            self.notices.append(warning(text, metric=name))
            return [None if is_seen else score for score, is_seen in zip(scores, seen, strict=True)]
        return scores


def against_scores(
    humans: list[ScoreSet],
    metrics: list[ScoreSet],
    exclude: Sequence[str],
    penalty_files: Collection[str],
    evidence: Evidence,
    seed: int,
) -> Meta:
    if not humans or not metrics:
        raise InputError("Give at least one `human` file and one `metric` file.")
    metrics = _told_apart(metrics)
    check_files_of_run(penalty_files, [each.origin for each in humans + metrics])
    negated = [each.name for each in humans + metrics if each.origin in penalty_files]
    humans = [each.negated() if each.origin in penalty_files else each for each in humans]
    metrics = [each.negated() if each.origin in penalty_files else each for each in metrics]
    names = {each.origin: each.name for each in humans + metrics}
    settings = MetaSettings(
        lower_is_better=negated,
        seed=seed,
        fitted_on=[names[origin] for origin in evidence.fitted_on],
        learned_nothing=[names[origin] for origin in evidence.learned_nothing],
    )
    result = meta(humans, metrics, exclude, settings)
    result.notices += evidence.notices
    return result


def check_files_of_run(penalty_files: Collection[str], files: Collection[str]) -> None:
    if unknown := set(penalty_files) - set(files):
        raise InputError(f"`lower_is_better` names {min(unknown)}, which is no file of this run.")


def scores_of(result: Judged, origin: str, evidence: Evidence, notices: list[Notice]) -> ScoreSet:
    if result.method != "gemba":
        raise InputError(f"{origin} is a result of {result.method}. Give a result of gemba.")
    if result.settings.stop:
        _, shared = compared_items(result.items)
        result.items = [item for item in result.items if item["segment"] in shared]
        text = f"$results stopped early. Only the {len(shared):,} segments of all systems count."
        notices.append(warning(text, results=[origin]))
    usable = evidence.usable_scores(origin, result, result.items)
    for item, score in zip(result.items, usable, strict=True):
        item["score"] = score
    return score_set(result, origin)


def _told_apart(metrics: list[ScoreSet]) -> list[ScoreSet]:
    """Two runs of one judge on one pair, say with two templates, go by their files' names."""
    seen = Counter((metric.name, metric.pair) for metric in metrics)
    named = list(metrics)
    clashes = [key for key, count in seen.items() if count > 1]
    for clash in clashes:
        indices = [i for i, metric in enumerate(metrics) if (metric.name, metric.pair) == clash]
        paths = [Path(metrics[index].origin) for index in indices]
        labels = distinct_names(paths, [path.stem for path in paths])
        for index, label in zip(indices, labels, strict=True):
            named[index] = dataclasses.replace(metrics[index], name=f"{clash[0]} ({label})")
    return named


def against_ratings(
    found: Matched, table: str, results: Mapping[str, Judged], are_penalties: bool, seed: int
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


def _items_for(texts: Sequence[Hypothesis], result: Judged) -> list[GembaItem | None]:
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
