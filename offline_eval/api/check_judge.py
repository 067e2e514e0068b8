"""`check-judge`."""

from collections.abc import Sequence
from typing import Unpack

from offline_eval.api.judges import PromptOptions, check_subject, read_prompt
from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.library.verdicts import store_verdict
from offline_eval.methods.check_judge import evaluate
from offline_eval.methods.gemba.input_checks import input_warnings
from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.gemba.selection import select, within
from offline_eval.readers.in_memory import Table, one_or_many
from offline_eval.readers.lines import Lines
from offline_eval.readers.text import File
from offline_eval.readers.translations.parallel import Systems
from offline_eval.readers.translations.test_set import (
    TranslationFiles,
    read_with_languages,
    references_in,
)


def check_judge(
    model: File,
    source: Lines | None = None,
    reference: Lines | Sequence[Lines] | None = None,
    *,
    languages: str | None = None,
    translations: Systems | None = None,
    data: Table | None = None,
    systems: str | Sequence[str] | None = None,
    prompt: str | None = None,
    scoring: str | None = None,
    head: File | None = None,
    template: File | None = None,
    segments: str | None = None,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Damage the references, and count how often `model` scores the damaged ones lower."""
    with Run(options) as run:
        only_references = translations is None and data is None and reference is not None
        if only_references:
            translations = {"The reference": references_in(reference)[0]}
            reference = None
        columns = one_or_many(systems, "systems")
        files = TranslationFiles(source, translations, reference, data, None, columns)
        hypotheses, pair = read_with_languages(files, languages, run.files)
        good = evaluate.good_translations(hypotheses, only_references, run.warnings)
        chosen = read_prompt(PromptOptions(prompt, scoring, head, template), model, good, run)
        run.warnings += input_warnings(good)
        good = evaluate.with_both_sides(good, run.warnings)
        selected = select(within(good, segments), limit, run.seed)
        judge = Judge(run.model(model), chosen, pair, run.seed)
        result = evaluate.check_judge(judge, selected, [each.translation for each in good])
        if run.dry_run:
            return run.estimate()
        try:
            store_verdict(check_subject(judge), result.summary[0])
        except OSError as error:
            run.warnings.append(f"The verdict could not be stored for gemba: {error}.")
        return run.finish(result)
