"""Can I trust the judge: `check-judge`, `meta` and `fit`."""

from pathlib import Path

from offline_eval.api.judges import check_subject, read_prompt
from offline_eval.api.run import Run, takes
from offline_eval.api.stored import read_results
from offline_eval.checks.test_set import check_aligned, input_notices
from offline_eval.errors import InputError
from offline_eval.judge.judging import Judge
from offline_eval.judge.scores import hypotheses_of, scores_by_text
from offline_eval.judge.selection import select, within
from offline_eval.library.heads import shipped_head, write_head
from offline_eval.library.verdicts import store_verdict
from offline_eval.methods.check_judge import evaluate as checking
from offline_eval.methods.check_judge.options import CheckJudgeOptions
from offline_eval.methods.fit import evaluate as fitting
from offline_eval.methods.fit.options import FitOptions
from offline_eval.methods.fit.rows import (
    Reading,
    all_have_references,
    as_fitted,
    read_states,
    sampled,
)
from offline_eval.methods.fit.verdict import FitSettings
from offline_eval.methods.meta.evaluate import (
    Evidence,
    against_ratings,
    against_scores,
    check_files_of_run,
    scores_of,
)
from offline_eval.methods.meta.options import MetaOptions
from offline_eval.outputs import check_writable
from offline_eval.readers.in_memory import files_or_table, one_or_many
from offline_eval.readers.translations.rated_sets import read_rated_sets
from offline_eval.readers.translations.rating_places import check_any, match_ratings, note_unmatched
from offline_eval.readers.translations.reviews import is_ratings_table, read_reviews
from offline_eval.readers.translations.scores import read_scores
from offline_eval.readers.translations.test_set import (
    TranslationFiles,
    read_with_languages,
    references_in,
)
from offline_eval.results.record import model_facts
from offline_eval.results.result import AnyResult
from offline_eval.storage import expanded
from offline_eval.values.ratings import ScoreSet
from offline_eval.values.request import needs_its_file


@takes(CheckJudgeOptions)
def check_judge(options: CheckJudgeOptions) -> AnyResult:
    with Run(options) as run:
        files = TranslationFiles.of(options)
        only_references = (
            files.translations is None and files.data is None and files.reference is not None
        )
        if only_references:
            first = references_in(files.reference)[0]
            files = files._replace(translations={"The reference": first}, reference=None)
        hypotheses, pair = read_with_languages(files, options.languages, run.files)
        good = checking.good_translations(hypotheses, only_references, run.notices)
        prompt = read_prompt(options, options.model, good, run)
        run.notices += input_notices(good)
        check_aligned(good, options.aligned)
        good = checking.with_both_sides(good, run.notices)
        selected = select(within(good, options.segments), options.limit, run.seed)
        judge = Judge(run.model(options.model), prompt, pair, run.seed)
        result = checking.check_judge(judge, selected, [each.translation for each in good])
        if run.dry_run:
            return run.estimate()
        try:
            store_verdict(check_subject(judge), result.summary[0])
        except OSError as error:
            run.files.note(None, f"The verdict could not be stored for gemba: {error}.")
        return run.finish(result)


@takes(MetaOptions)
def meta(options: MetaOptions) -> AnyResult:
    with Run(options) as run:
        humans = list(map(Path, one_or_many(options.human, "human")))
        metrics = list(map(Path, one_or_many(options.metric, "metric")))
        excluded = one_or_many(options.exclude, "exclude")
        penalties = {
            str(Path(path)) for path in one_or_many(options.lower_is_better, "lower_is_better")
        }
        if any(is_ratings_table(path, run.files) for path in humans):
            if len(humans) > 1 or excluded:
                raise InputError(
                    "Give one table of ratings as `human`, alone and with no `exclude`."
                )
            return run.finish(_against_table(humans[0], metrics, penalties, run))
        evidence = Evidence()
        people = [_scores_in(path, evidence, run) for path in humans]
        scores = [_scores_in(path, evidence, run) for path in metrics]
        return run.finish(against_scores(people, scores, excluded, penalties, evidence, run.seed))


@takes(FitOptions)
def fit(options: FitOptions) -> AnyResult:
    with Run(options) as run:
        files = files_or_table(options.rated, "rated")
        check_writable(expanded(options.output), [".head"])
        sets = read_rated_sets(files, TranslationFiles.of(options), options.languages, run.files)
        for each in sets:
            check_aligned([row.hypothesis for row in each.rows], options.aligned)
        sets = [sampled(each, options.limit, run.seed) for each in sets]
        has_reference = options.use_reference and all_have_references(sets, run.notices)
        sets = [as_fitted(each, has_reference, options.lower_is_better) for each in sets]
        fitting.check_ratings(sets)
        judge = run.model(options.model)
        if judge.info.served:
            raise needs_its_file(judge.info, "A head")
        start = shipped_head(judge.info, has_reference)
        if run.dry_run:
            read_states(judge, sets, Reading.of(judge.info, start))
            if options.prompted:
                fitting.prompted_scores(judge, sets, has_reference)
            return run.estimate()
        settings = FitSettings(
            model=model_facts(judge.info),
            reference=has_reference,
            start=start.hash if start else None,
            lower_is_better=["people"] if options.lower_is_better else [],
            prompted=options.prompted,
            seed=run.seed,
            output=str(options.output),
        )
        result, head, _ = fitting.fit(judge, sets, start, settings)
        write_head(head, expanded(options.output))
        return run.finish(result)


def _against_table(table: Path, metrics: list[Path], penalties: set[str], run: Run) -> AnyResult:
    results = read_results(metrics)
    if any(each.method != "gemba" for each in results.values()):
        raise InputError(
            "Ratings in a table are matched by ID, so `metric` must be results of gemba."
        )
    check_files_of_run(penalties, [str(table)])
    reviews = read_reviews(table, run.files)
    found = [
        match_ratings(reviews, hypotheses_of(each), scores_by_text(each))
        for each in results.values()
    ]
    fullest = max(found, key=lambda each: len(each.rated))
    check_any(fullest, hypotheses_of(next(iter(results.values()))), str(table))
    note_unmatched(fullest, table, run.files)
    return against_ratings(fullest, str(table), results, bool(penalties), run.seed)


def _scores_in(path: Path, evidence: Evidence, run: Run) -> ScoreSet:
    if path.suffix.lower() != ".json":
        return read_scores(path, run.files)
    (result,) = read_results(path).values()
    return scores_of(result, str(path), evidence, run.notices)
