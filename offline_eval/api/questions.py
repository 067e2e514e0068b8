"""How well does a model answer: `qa`, `grade`, `choice` and `make-choices`."""

import dataclasses
import json
from pathlib import Path

from offline_eval.api.audio import hearing
from offline_eval.api.run import Run, takes
from offline_eval.errors import InputError
from offline_eval.library.folders import with_folders_opened
from offline_eval.methods.choice import evaluate as choosing
from offline_eval.methods.choice.options import ChoiceOptions
from offline_eval.methods.choice.result import ChoiceSettings
from offline_eval.methods.make_choices.building import LabelSets, SetBuilder, balanced, label_sets
from offline_eval.methods.make_choices.options import MakeChoicesOptions
from offline_eval.methods.make_choices.result import SetSettings, set_item, set_summary
from offline_eval.methods.make_choices.writing import Drafter, check_covered, unasked
from offline_eval.methods.qa import evaluate as answering
from offline_eval.methods.qa.options import GradeOptions, GradingOptions, QaOptions
from offline_eval.methods.qa.result import Qa, QaSettings
from offline_eval.outputs import check_writable, write_output
from offline_eval.readers.choices import read_choice_responses, read_choices
from offline_eval.readers.clips import check_clips
from offline_eval.readers.deployment import read_deployment
from offline_eval.readers.in_memory import as_table, files_or_table, one_or_many
from offline_eval.readers.labelled import read_labelled
from offline_eval.readers.phrasings import format_phrasings, read_phrasings
from offline_eval.readers.questions import read_predictions, read_questions
from offline_eval.readers.text import clean
from offline_eval.render.formats.grade_review import write_grade_review
from offline_eval.render.formats.review import check_review, written_or_why_not
from offline_eval.results.record import model_facts
from offline_eval.results.result import AnyResult, Result
from offline_eval.stats.sampling import sample
from offline_eval.storage import expanded, write_whole
from offline_eval.values.questions import Labelled, Phrasing

_MOST_ANSWERS = 2_000_000


@takes(QaOptions)
def qa(options: QaOptions) -> AnyResult:
    with Run(options) as run:
        questions = read_questions(as_table(options.data, "data"), run.files, options.language)
        has_passages = any(each.context for each in questions)
        deployment = read_deployment(options.system, options.template, has_passages, run.files)
        questions = sample(questions, options.limit, run.seed)
        if options.review:
            check_review(expanded(options.review), run.files)
        samples = options.n if options.calibration == "frequency" else None
        if samples and samples * len(questions) > _MOST_ANSWERS:
            raise InputError(f"That is over {_MOST_ANSWERS:,} answers. Lower `n`, or set `limit`.")
        if not (models := one_or_many(options.models, "models")):
            raise InputError("Give at least one model in `models`, to answer the questions.")
        models = with_folders_opened(models, run.find_model, run.notices)
        judge = None if options.judge is None else run.model(options.judge)
        settings = QaSettings(
            judge=model_facts(judge.info) if judge else None,
            worst=options.worst,
            grader=options.grader,
            max_tokens=options.max_tokens,
            calibration=options.calibration,
            n=samples,
            seed=run.seed,
        )
        opened = run.models(models, not deployment.system, options.calibration == "stated")
        result = answering.qa(opened, questions, judge, settings, deployment)
        return _reviewed(result, options, run)


@takes(GradeOptions)
def grade(options: GradeOptions) -> AnyResult:
    with Run(options) as run:
        predictions = read_predictions(as_table(options.data, "data"), run.files, options.language)
        predictions = sample(predictions, options.limit, run.seed)
        if options.review:
            check_review(expanded(options.review), run.files)
        judge = None if options.judge is None else run.model(options.judge)
        facts = model_facts(judge.info) if judge else None
        settings = QaSettings(
            judge=facts, grader=options.grader, use_human=options.use_human, worst=options.worst
        )
        return _reviewed(answering.grade(predictions, judge, settings), options, run)


@takes(ChoiceOptions)
def choice(options: ChoiceOptions) -> AnyResult:
    with Run(options) as run:
        files = files_or_table(options.data, "data")
        models = one_or_many(options.models, "models")
        if options.responses is not None:
            for_models = options.rotate, options.mmproj, options.transcriber, options.per_task
            if files or models or options.system or options.template or any(for_models):
                raise InputError("`responses` scores a finished file. Give it alone.")
            rows = read_choice_responses(as_table(options.responses, "responses"), run.files)
            rows = sample(rows, options.limit, run.seed)
            return run.finish(choosing.score_responses(rows, run.seed))
        if not files or not models:
            raise InputError("Give files of questions with `models`, or else `responses` alone.")
        if bool(options.mmproj) + bool(options.transcriber) + (not options.audio) > 1:
            raise InputError("Give only one of `mmproj`, `transcriber` and `audio=False`.")
        questions = read_choices(files, options.audio_root, run.files)
        has_passages = any(each.context for each in questions)
        deployment = read_deployment(options.system, options.template, has_passages, run.files)
        questions = choosing.sample_by_task(questions, options.per_task, run.seed)
        questions = sample(questions, options.limit, run.seed)
        infos = run.find_models(models, as_stored=not deployment.system)
        clips = [each.clip for each in questions if each.clip]
        infos, audio, route = hearing(infos, clips, options, run)
        settings = ChoiceSettings(
            scoring=choosing.scoring_for(infos, options.scoring),
            rotate=options.rotate,
            seed=run.seed,
            audio=route,
        )
        result = choosing.choice(list(map(run.open, infos)), questions, settings, audio, deployment)
        if run.dry_run and options.transcriber:
            return run.estimate("Whisper and the transcripts' tokens")
        return run.finish(result)


@takes(MakeChoicesOptions)
def make_choices(options: MakeChoicesOptions) -> AnyResult:
    with Run(options) as run:
        if run.dry_run:
            raise InputError("make-choices has no dry run. `review` stops after the phrasings.")
        settings = SetSettings(choices=options.choices, wrong=options.wrong, seed=run.seed)
        builder = SetBuilder(settings)
        target = expanded(options.output)
        labelled = as_table(options.labelled, "labelled")
        check_writable(target, [".json"], [Path(labelled)])
        file = expanded(options.questions or target.with_suffix(".questions.txt"))
        everything = read_labelled(labelled, options.audio_root, run.files)
        builder.check(everything)
        labels = label_sets(everything)
        rows = balanced(everything, options.per_task, run.seed, run.notices)
        check_clips([row.clip for row in rows if row.clip], "Mend their paths, or replace them.")
        if options.wrong == "model" and options.model is None:
            raise InputError("`wrong='model'` needs a `model` to write the options.")
        writer = run.model(options.model) if options.model else None
        given = [" ".join(clean(text).split()) for text in options.examples if clean(text)]
        drafter = Drafter(given, writer, options.phrasings, run.seed)
        known = _phrasings(file, unasked(rows), labels, drafter, run)
        built, notices = ([], []) if options.review else builder.build(rows, labels, known, writer)
        items = [set_item(number, each, target.parent) for number, each in enumerate(built)]
        if not options.review:
            text = json.dumps(items, ensure_ascii=False, indent=1)
            write_output(target, f"{text}\n".encode(errors="backslashreplace"))
        settings = dataclasses.replace(
            settings,
            model=model_facts(writer.info) if writer else None,
            output=None if options.review else str(target),
            questions=str(file) if known else None,
        )
        return run.finish(Result("make-choices", settings, set_summary(built), items, notices))


def _reviewed(result: Qa, options: GradingOptions, run: Run) -> AnyResult:
    if options.review and not run.dry_run:
        run.notices += written_or_why_not(write_grade_review, result, expanded(options.review))
    return run.finish(result)


def _phrasings(
    file: Path, rows: list[Labelled], labels: LabelSets, drafter: Drafter, run: Run
) -> list[Phrasing]:
    """Read from `file`, which is written first if it is not there."""
    if not rows:
        return []
    if not file.exists():
        check_writable(file, [".txt"])
        drafts = [each for r in rows for each in drafter.draft(r, labels[r.task, ""], run.notices)]
        write_whole(file, format_phrasings(drafts))
    elif drafter.examples:
        run.files.note(file, f"{file} exists, so `examples` is not used. Delete it to start anew.")
    known = read_phrasings(file, run.files)
    check_covered(rows, known, str(file))
    return known
