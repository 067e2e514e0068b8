"""`fit`."""

import dataclasses
from pathlib import Path
from typing import Any, Unpack

from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.dataset import LanguagePair, Rated, RatedSet
from offline_eval.errors import InputError
from offline_eval.library.heads import shipped_head, write_head
from offline_eval.methods.fit import evaluate
from offline_eval.methods.fit.settings import FitSettings
from offline_eval.methods.gemba.features import layers_for
from offline_eval.readers.held import Table, files_or_table
from offline_eval.readers.languages import pair_in, parse_pair
from offline_eval.readers.ratings import rated_by, rated_by_id, read_rated_table
from offline_eval.readers.scores import read_scores
from offline_eval.readers.test_set import Given, read_test_set
from offline_eval.readers.text import File
from offline_eval.readers.translations import Lines, Systems, lines_of, read_parallel
from offline_eval.result import model_facts
from offline_eval.storage import check_writable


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
        check_writable(Path(output), [".head"])
        if not files:
            raise InputError("Give at least one file of ratings as `rated`.")
        texts, sets = (source, translations, reference, docs), []
        for file in files:
            if data is None:
                pair, rows = None, _read(file, texts, len(files), run)
            else:
                hypotheses, pair = read_test_set(
                    Given(reference=reference, data=data), languages, run.files
                )
                rows = [row for row, _ in rated_by_id(file, hypotheses, run.files)]
            sets.append(RatedSet(pair or _pair(file, languages, run), _sampled(rows, limit, run)))
        has_reference = use_reference and _all_have_references(sets, run)
        sets = [
            RatedSet(pair, [_as_fitted(row, has_reference, lower_is_better) for row in rows])
            for pair, rows in sets
        ]
        evaluate.check_ratings(sets)
        judge = run.model(model)
        start = shipped_head(judge.info, has_reference)
        if run.dry_run:
            evaluate.read_features(judge, sets, start.layers if start else layers_for(judge.info))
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
        result, head = evaluate.fit(judge, sets, start, settings)
        write_head(head, Path(output))
        return run.finish(result)


def _pair(file: File, languages: str | None, run: Run) -> LanguagePair:
    named = pair_in(Path(file).name)
    if not (text := languages or named):
        raise InputError(f"Cannot tell the languages of {file}. Give `languages`, as in de-en.")
    pair = parse_pair(text, run.files.warnings)
    if named and parse_pair(named) != pair:
        run.files.warnings.append(f"{file} is named for {named}, and is read as {pair.tag}.")
    return pair


def _read(file: File, texts: tuple[Any, ...], files: int, run: Run) -> list[Rated]:
    source, translations, reference, docs = texts
    if Path(file).suffix.lower() != ".score" and all(each is None for each in texts):
        return read_rated_table(file, run.files)
    if files > 1 or source is None or translations is None or Path(file).suffix.lower() != ".score":
        raise InputError(
            "Give tables alone, or one .seg.score file with `source` and `translations`."
        )
    lines = None if docs is None else lines_of(docs, "docs", run.files)
    hypotheses = read_parallel(source, translations, reference, lines, run.files)
    return rated_by(read_scores(file, run.files), hypotheses, lines or [], run.files)


def _sampled(rows: list[Rated], limit: int | None, run: Run) -> list[Rated]:
    chosen = set(run.sample(sorted({row.hypothesis.segment for row in rows}), limit))
    return [row for row in rows if row.hypothesis.segment in chosen]


def _all_have_references(sets: list[RatedSet], run: Run) -> bool:
    have = [bool(row.hypothesis.reference) for each in sets for row in each.rows]
    if any(have) and not all(have):
        lacking = f"{have.count(False):,} of {len(have):,} rows have no reference"
        run.files.warnings.append(f"{lacking}, so the head is fitted without any.")
    return all(have)


def _as_fitted(row: Rated, reference: bool, negate: bool) -> Rated:
    hypothesis = dataclasses.replace(
        row.hypothesis,
        reference=row.hypothesis.reference if reference else None,
        more_references=(),
    )
    return dataclasses.replace(
        row, hypothesis=hypothesis, rating=0 - row.rating if negate else row.rating
    )
