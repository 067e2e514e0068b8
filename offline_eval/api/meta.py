"""`meta`."""

import dataclasses
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from offline_eval.api.result import Result, checked, read_results
from offline_eval.api.run import Run
from offline_eval.dataset import ScoreSet
from offline_eval.errors import InputError
from offline_eval.methods.gemba.evaluate import hypotheses_of, score_set
from offline_eval.methods.gemba.ranking import compared_items
from offline_eval.methods.meta import evaluate
from offline_eval.methods.meta.settings import MetaSettings
from offline_eval.methods.meta.sparse import has_rivals, score_sets
from offline_eval.notice import caveat, warning
from offline_eval.readers.held import one_or_many
from offline_eval.readers.ratings import rated_by_id
from offline_eval.readers.scores import read_scores
from offline_eval.readers.tables import SPREADSHEETS
from offline_eval.readers.text import File, read_text
from offline_eval.readers.translations import distinct_names

_RATINGS_HEADER = re.compile(r"(?im)^(?=.*\b(?:id|key|seg\w*)\b).*\b(?:rating|human|mqm)")


def meta(
    human: File | Sequence[File],
    metric: File | Sequence[File],
    *,
    exclude: str | Sequence[str] = (),
    lower_is_better: File | Sequence[File] = (),
    seed: int = 0,
    encoding: str | None = None,
) -> Result:
    """Hold metrics against human ratings. Both are .seg.score files, or saved GEMBA results.

    `human` may also be a review workbook, or any table of ID, system and rating.

    `lower_is_better` names those of the files that hold penalties or error rates.
    """
    with Run({"seed": seed, "encoding": encoding}) as run:
        tables = [path for path in one_or_many(human, "human") if _is_table(Path(path), run)]
        if tables:
            if len(one_or_many(human, "human")) > 1 or exclude:
                raise InputError(
                    "Give one table of ratings as `human`, alone and with no `exclude`."
                )
            negate = bool(one_or_many(lower_is_better, "lower_is_better"))
            return run.finish(_against_table(tables[0], one_or_many(metric, "metric"), negate, run))
        humans = [_read(Path(path), run) for path in one_or_many(human, "human")]
        metrics = _told_apart([_read(Path(path), run) for path in one_or_many(metric, "metric")])
        if not humans or not metrics:
            raise InputError("Give at least one `human` file and one `metric` file.")
        reversed_files = {
            str(Path(path)) for path in one_or_many(lower_is_better, "lower_is_better")
        }
        if unknown := reversed_files - {each.origin for each in humans + metrics}:
            raise InputError(
                f"`lower_is_better` names {min(unknown)}, which is no file of this run."
            )
        negated = [each.name for each in humans + metrics if each.origin in reversed_files]
        humans, metrics = (
            [each.negated() if each.origin in reversed_files else each for each in side]
            for side in (humans, metrics)
        )
        settings = MetaSettings(lower_is_better=negated, seed=seed)
        return run.finish(evaluate.meta(humans, metrics, one_or_many(exclude, "exclude"), settings))


def _read(path: Path, run: Run) -> ScoreSet:
    if path.suffix.lower() != ".json":
        return read_scores(path, run.files)
    result = checked(Result.load(path), str(path))
    if result.method != "gemba":
        raise InputError(f"{path} is a result of {result.method}. Give a result of gemba.")
    if result.settings.stop:
        shared = compared_items(result.items)[1]
        result.items = [item for item in result.items if item["segment"] in shared]
        run.files.warnings.append(
            f"{path} stopped early. Only the {len(shared):,} segments of all systems count."
        )
    return score_set(result, str(path))


def _is_table(path: Path, run: Run) -> bool:
    """A score file has no header, whatever its name."""
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return bool(_RATINGS_HEADER.search(read_text(path, run.files)[:2000]))
    return path.suffix.lower() in (*SPREADSHEETS, ".jsonl", ".ndjson")


def _against_table(table: File, paths: Sequence[File], negate: bool, run: Run) -> evaluate.Meta:
    results = read_results(paths)
    if any(each.method != "gemba" for each in results.values()):
        raise InputError(
            "Ratings in a table are matched by ID, so `metric` must be results of gemba."
        )
    first = next(iter(results.values()))
    found = rated_by_id(table, hypotheses_of(first), run.files)
    rated, notices = [row for row, doubtful in found if not doubtful], []
    if len(rated) < 2:
        rated = [row for row, _ in found]
    if len(rated) < 2:
        raise InputError(f"The ratings are too few: {table} has one. Rate some more rows.")
    if len(rated) < len(found):
        text = f"Only the {len(rated):,} ratings of the random sample count, not the doubtful rows."
        notices.append(warning(text))
    elif any(doubtful for _, doubtful in found):
        text = "The rated rows were chosen for being in doubt, which biases agreement."
        notices.append(caveat(text, "Rate the rows that are marked random."))
    texts = [row.hypothesis for row in rated]
    scores: dict[str, Sequence[float | None]] = {
        "people": [-r.rating if negate else r.rating for r in rated]
    }
    for origin, result in results.items():
        name = f"{result.settings.metric} {result.settings.model['name']}"
        own = {(i["system"], i.get("id") or i["segment"]): i["score"] for i in result.items}
        scores[f"{name} ({origin})" if name in scores else name] = [
            own.get((h.system, h.identifier or h.segment)) for h in texts
        ]
    human, *metrics = score_sets(texts, scores, first.settings.pair, run.seed)
    # Systems that were rated on different segments cannot be ranked by their means.
    whole = has_rivals(texts) and all(None not in own for own in human.segments.values())
    settings = MetaSettings(
        ratings=len(rated),
        by_system=whole,
        lower_is_better=["people"] if negate else [],
        seed=run.seed,
    )
    result = evaluate.meta([human], metrics, (), settings)
    result.notices += notices
    return result


def _told_apart(metrics: list[ScoreSet]) -> list[ScoreSet]:
    """Two runs of one judge on one pair, say with two templates, go by their files' names."""
    seen = Counter((metric.name, metric.pair) for metric in metrics)
    named = list(metrics)
    for clash in (key for key, count in seen.items() if count > 1):
        indices = [i for i, metric in enumerate(metrics) if (metric.name, metric.pair) == clash]
        paths = [Path(metrics[index].origin) for index in indices]
        labels = distinct_names(paths, [path.stem for path in paths])
        for index, label in zip(indices, labels, strict=True):
            named[index] = dataclasses.replace(metrics[index], name=f"{clash[0]} ({label})")
    return named
