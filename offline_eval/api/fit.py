"""`fit`."""

from typing import Unpack

from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.library.heads import shipped_head, write_head
from offline_eval.methods.fit import evaluate
from offline_eval.methods.fit.preparing import all_have_references, as_fitted, sampled
from offline_eval.methods.fit.rows import read_states
from offline_eval.methods.fit.settings import FitSettings
from offline_eval.methods.gemba.features import layers_for
from offline_eval.readers.in_memory import Table, files_or_table
from offline_eval.readers.lines import Lines
from offline_eval.readers.text import File
from offline_eval.readers.translations.parallel import Systems
from offline_eval.readers.translations.rated_sets import read_rated_sets
from offline_eval.readers.translations.test_set import TranslationFiles
from offline_eval.results.result import model_facts
from offline_eval.storage import check_writable, expanded


def fit(
    rated: Table,
    model: File,
    output: File,
    *,
    languages: str | None = None,
    source: Lines | None = None,
    translations: Systems | None = None,
    reference: Lines | None = None,
    docs: Lines | None = None,
    data: Table | None = None,
    use_reference: bool = True,
    lower_is_better: bool = False,
    prompted: bool = True,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Fit a head to people's ratings, write it to `output`, and report how well it does.

    `rated` is one table or several, or a .seg.score file for `source` and `translations`,
    or a table of ID, system and rating for the texts in `data`.
    """
    with Run(options) as run:
        files = files_or_table(rated, "rated")
        check_writable(expanded(output), [".head"])
        texts = TranslationFiles(source, translations, reference, data, docs)
        sets = read_rated_sets(files, texts, languages, run.files)
        sets = [sampled(each, limit, run.seed) for each in sets]
        has_reference = use_reference and all_have_references(sets, run.warnings)
        sets = [as_fitted(each, has_reference, lower_is_better) for each in sets]
        evaluate.check_ratings(sets)
        judge = run.model(model)
        start = shipped_head(judge.info, has_reference)
        if run.dry_run:
            read_states(judge, sets, start.layers if start else layers_for(judge.info))
            if prompted:
                evaluate.prompted_scores(judge, sets, has_reference)
            return run.estimate()
        settings = FitSettings(
            model=model_facts(judge.info),
            reference=has_reference,
            start=start.hash if start else None,
            lower_is_better=["people"] if lower_is_better else [],
            prompted=prompted,
            seed=run.seed,
            output=str(output),
        )
        result, head, _ = evaluate.fit(judge, sets, start, settings)
        write_head(head, expanded(output))
        return run.finish(result)
