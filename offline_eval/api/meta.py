"""`meta`."""

from collections.abc import Sequence
from pathlib import Path

from offline_eval.api.result import Result, checked, read_results
from offline_eval.api.run import Run
from offline_eval.errors import InputError
from offline_eval.methods.gemba.items import hypotheses_of, scores_by_text
from offline_eval.methods.meta.evidence import Evidence
from offline_eval.methods.meta.reviewed import against_ratings
from offline_eval.methods.meta.score_sets import against_scores, check_files_of_run, scores_of
from offline_eval.readers.in_memory import one_or_many
from offline_eval.readers.text import File
from offline_eval.readers.translations.rating_places import check_any, match_ratings
from offline_eval.readers.translations.reviews import is_ratings_table, read_reviews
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
            evidence = Evidence()
            people = [_read(path, evidence, run) for path in humans]
            scores = [_read(path, evidence, run) for path in metrics]
            excluded = one_or_many(exclude, "exclude")
            return run.finish(
                against_scores(people, scores, excluded, penalties, evidence, run.seed)
            )
        if len(humans) > 1 or exclude:
            raise InputError("Give one table of ratings as `human`, alone and with no `exclude`.")
        results = read_results(metrics)
        if any(each.method != "gemba" for each in results.values()):
            raise InputError(
                "Ratings in a table are matched by ID, so `metric` must be results of gemba."
            )
        table = str(humans[0])
        check_files_of_run(penalties, [table])
        reviews = read_reviews(humans[0], run.files)
        found = [
            match_ratings(reviews, hypotheses_of(each), scores_by_text(each))
            for each in results.values()
        ]
        fullest = max(found, key=lambda each: len(each.rated))
        check_any(fullest, hypotheses_of(next(iter(results.values()))), table)
        run.warnings += fullest.warnings
        return run.finish(against_ratings(fullest, table, results, bool(penalties), run.seed))


def _read(path: Path, evidence: Evidence, run: Run) -> ScoreSet:
    if path.suffix.lower() != ".json":
        return read_scores(path, run.files)
    return scores_of(checked(Result.load(path), str(path)), str(path), evidence, run.warnings)
