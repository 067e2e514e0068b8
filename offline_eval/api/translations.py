"""How good are these translations: `gemba`, `lint` and `triage`."""

import dataclasses

from offline_eval.api.judges import chosen_head, read_prompt, what_is_known
from offline_eval.api.run import Run, takes
from offline_eval.checks.linter import Linter
from offline_eval.checks.test_set import check_aligned, input_notices
from offline_eval.errors import InputError
from offline_eval.judge.judging import Judge, as_judged
from offline_eval.judge.scores import check_score_lines
from offline_eval.methods.gemba import evaluate as scoring
from offline_eval.methods.gemba.options import GembaOptions
from offline_eval.methods.lint import evaluate as linting
from offline_eval.methods.lint.options import LintOptions
from offline_eval.methods.triage import evaluate as sorting
from offline_eval.methods.triage.options import TriageOptions
from offline_eval.methods.triage.thresholds import (
    calibrated,
    checked_miss_rate,
    rating_scale,
    shipped_thresholds,
)
from offline_eval.readers.in_memory import one_or_many
from offline_eval.readers.projects.project import ProjectFile
from offline_eval.readers.translations import project_strings
from offline_eval.readers.translations.accepted import read_accepted
from offline_eval.readers.translations.glossary import read_glossary
from offline_eval.readers.translations.test_set import (
    TranslationFiles,
    read_by_language,
    read_test_set,
    read_with_languages,
)
from offline_eval.render.formats.review import (
    check_review,
    is_our_workbook,
    write_review,
    written_or_why_not,
)
from offline_eval.render.formats.triaged import check_is_no_input, check_out_dir, write_back
from offline_eval.results.result import AnyResult
from offline_eval.storage import expanded
from offline_eval.values.deadline import Deadline
from offline_eval.values.options import File


@takes(GembaOptions)
def gemba(options: GembaOptions) -> AnyResult:
    with Run(options, gated=options.fail_if_worse) as run:
        deadline = Deadline(options.max_time, run.progress)
        run.progress = deadline.report
        hypotheses, pair = read_with_languages(
            TranslationFiles.of(options), options.languages, run.files
        )
        # Whether a file calls a string finished says nothing of how good it is.
        linter = Linter(pair, read_glossary(options.glossary, pair, run.files), ["unfinished"])
        scoring.check_baseline(hypotheses, options)
        if options.review:
            check_review(expanded(options.review), run.files)
        prompt = read_prompt(options, options.model, hypotheses, run)
        run.notices += input_notices(hypotheses)
        check_aligned(hypotheses, options.aligned)
        hypotheses = as_judged(hypotheses, prompt, run.notices)
        judge = Judge(run.model(options.model), prompt, pair, run.seed)
        if run.dry_run:
            return run.estimate(scoring.rehearse(judge, hypotheses, options))
        result = scoring.gemba(judge, hypotheses, options, linter, deadline)
        result.run.update(what_is_known(judge))
        if options.review:
            run.notices += written_or_why_not(write_review, result, expanded(options.review))
        return run.finish(result)


def check_fits_score_file(options: GembaOptions, path: File) -> None:
    """For the command line, which knows its outputs before the run."""
    hypotheses, _ = read_test_set(
        TranslationFiles.of(options), options.languages, Run(options).files
    )
    numbers = {each.segment for each in hypotheses}
    systems = {each.system for each in hypotheses}
    check_score_lines(len(systems), max(numbers), str(path), len(numbers))


@takes(LintOptions)
def lint(options: LintOptions) -> AnyResult:
    with Run(options, gated=options.fail_on_findings) as run:
        run.files.accepted = read_accepted(options.accept, run.files)
        read = read_by_language(TranslationFiles.of(options), options.languages, run.files)
        parts = [
            linting.Part(hypotheses, pair, read_glossary(options.glossary, pair, run.files))
            for hypotheses, pair in read
        ]
        result = linting.lint(parts, one_or_many(options.skip, "skip"), run.files.accepted)
        result.run["files"] = run.files.seen()
        return run.finish(result)


@takes(TriageOptions)
def triage(options: TriageOptions) -> AnyResult:
    with Run(options, gated=options.fail_on_review) as run:
        if options.model is None and (
            options.head or options.calibrate or options.miss_rate is not None
        ):
            raise InputError("`head`, `miss_rate` and `calibrate` are for a judge. Give `model`.")
        if not options.calibrate and (options.major_at is not None or options.lower_is_better):
            raise InputError(
                "`major_at` and `lower_is_better` describe `calibrate`. Give that too."
            )
        miss_rate = checked_miss_rate(options.miss_rate)
        given = [expanded(each) for each in one_or_many(options.files, "files")]
        folder = None if options.out_dir is None else expanded(options.out_dir).resolve()
        if folder:
            check_is_no_input(folder, given)
        run.files.accepted = read_accepted(options.accept, run.files)
        read = project_strings.read_strings(
            given, options.source, options.languages, folder, run.files
        )
        pairs = dict.fromkeys(file.languages for file in read)
        terms = {pair: read_glossary(options.glossary, pair, run.files) for pair in pairs}
        if folder and not run.dry_run:
            check_out_dir(folder, read, given)
        judging = _judging(options.model, options, miss_rate, read, run) if options.model else None
        strings = [
            sorting.FileStrings(f.name, f.hypotheses, f.languages, terms[f.languages], f.inherited)
            for f in read
        ]
        skip = one_or_many(options.skip, "skip")
        result = sorting.triage(strings, judging, skip, run.files.accepted)
        result.run["files"] = run.files.seen()
        unread = sum(each["role"] == "unread" for each in result.run["files"])
        result.settings = dataclasses.replace(result.settings, unread=unread)
        if folder and not run.dry_run:
            run.notices += write_back(result, read, folder, run.files)
        return run.finish(result)


def _judging(
    model: File, options: TriageOptions, miss_rate: float, files: list[ProjectFile], run: Run
) -> sorting.Judging:
    project_strings.check_languages_are_known(files)
    head = chosen_head(
        options.head, run.find_model(model), [h for f in files for h in f.hypotheses]
    )
    judge = run.model(model)
    if not options.calibrate:
        return sorting.Judging(judge, head, miss_rate, shipped_thresholds(head))
    rated = project_strings.read_sample(options.calibrate, files, options.languages, run.files)
    is_ours = is_our_workbook(expanded(options.calibrate))
    scale = rating_scale([row for each in rated for row in each.rows], options, is_ours)
    thresholds, calibration = calibrated(rated, scale, judge, head, run.notices)
    return sorting.Judging(judge, head, miss_rate, thresholds, calibration)
