"""`translate`."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from offline_eval.api.judges import PromptOptions, read_prompt, what_is_known
from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.errors import InputError
from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.translate import evaluate
from offline_eval.readers.in_memory import one_or_many
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.lines import Lines, lines_of
from offline_eval.readers.text import File, read_text, without_blank_end
from offline_eval.readers.translations.parallel import aligned_lines
from offline_eval.render.formats.translations import translation_files, write_translations
from offline_eval.storage import expanded
from offline_eval.text.templates import built_in


def translate(
    models: File | Sequence[File],
    source: Lines,
    *,
    languages: str,
    out_dir: File | None = None,
    reference: Lines | None = None,
    judge: File | None = None,
    scoring: str | None = None,
    template: File | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Have each model translate `source`, and rank them by `judge`, or else by chrF.

    `out_dir` gets a file for each model, with a line for each line of the source.
    """
    with Run(options) as run:
        pair = parse_pair(languages, run.warnings)
        lines = lines_of(source, "source", run.files)
        texts = without_blank_end(lines)
        references = None
        if reference is not None:
            references = aligned_lines(reference, "reference", source, len(texts), run.files)
        segments = evaluate.segments_of(texts, references)
        text = built_in("translate.txt") if template is None else read_text(template, run.files)
        words = evaluate.wording(text, str(template))
        if not one_or_many(models, "models") or (scoring and not judge):
            raise InputError(
                "Give at least one model in `models`, and `scoring` only with a `judge`."
            )
        opened = run.models(models)
        judging = None
        if judge:
            prompt = read_prompt(PromptOptions(scoring=scoring), judge, segments, run)
            judging = Judge(run.model(judge), prompt, pair, run.seed)
        files = {}
        if out_dir is not None and not run.dry_run:
            inputs = [Path(f) for f in (source, reference, template) if isinstance(f, str | Path)]
            files = translation_files(
                [model.info.name for model in opened], expanded(out_dir), inputs
            )
        save = functools.partial(write_translations, files, len(lines), run.warnings)
        result = evaluate.translate(opened, segments, pair, words, judging, save)
        if judging:
            result.run.update(what_is_known(judging))
        result.run["prompts"] = {"translating": text, **result.run.get("prompts", {})}
        return run.finish(result)
