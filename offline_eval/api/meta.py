"""`meta`."""

from collections.abc import Sequence
from pathlib import Path

from offline_eval.api.result import Result, checked, read_results
from offline_eval.api.run import Run
from offline_eval.errors import InputError
from offline_eval.methods.gemba.items import hypotheses_of
from offline_eval.methods.meta.reviewed import against_ratings
from offline_eval.methods.meta.score_sets import against_scores, scores_of
from offline_eval.readers.in_memory import one_or_many
from offline_eval.readers.text import File
from offline_eval.readers.translations.ratings import is_ratings_table, rated_by_id
from offline_eval.readers.translations.scores import read_scores
from offline_eval.values.dataset import ScoreSet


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
        humans = list(map(Path, one_or_many(human, "human")))
        metrics = list(map(Path, one_or_many(metric, "metric")))
        penalties = {str(Path(path)) for path in one_or_many(lower_is_better, "lower_is_better")}
        if not any(is_ratings_table(path, run.files) for path in humans):
            people = [_read(path, run) for path in humans]
            scores = [_read(path, run) for path in metrics]
            excluded = one_or_many(exclude, "exclude")
            return run.finish(against_scores(people, scores, excluded, penalties, run.seed))
        if len(humans) > 1 or exclude:
            raise InputError("Give one table of ratings as `human`, alone and with no `exclude`.")
        results = read_results(metrics)
        if any(each.method != "gemba" for each in results.values()):
            raise InputError(
                "Ratings in a table are matched by ID, so `metric` must be results of gemba."
            )
        found = rated_by_id(humans[0], hypotheses_of(next(iter(results.values()))), run.files)
        return run.finish(
            against_ratings(found, str(humans[0]), results, bool(penalties), run.seed)
        )


def _read(path: Path, run: Run) -> ScoreSet:
    if path.suffix.lower() != ".json":
        return read_scores(path, run.files)
    return scores_of(checked(Result.load(path), str(path)), str(path), run.warnings)
