"""Read what `triage` takes: a project's strings, file by file, and a rated sample of them."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.languages import check_agree, typed_pair
from offline_eval.readers.localization.naming import common_folder, name_under
from offline_eval.readers.projects.project import ProjectFile, read_project
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.rated_sets import read_rated_sets
from offline_eval.readers.translations.ratings import favours_the_doubted
from offline_eval.readers.translations.test_set import TranslationFiles, is_table, read_test_set
from offline_eval.results.record import SeenFile
from offline_eval.storage import expanded
from offline_eval.values.options import File
from offline_eval.values.ratings import RatedSet


def read_strings(
    given: Sequence[File],
    source: File | None,
    languages: str | None,
    leave_out: Path | None,
    context: ReadContext,
) -> list[ProjectFile]:
    paths = list(dict.fromkeys(map(expanded, given)))
    if not paths:
        raise InputError("Name the project's folder, or its files.")
    pair = typed_pair(languages, context.notices) if languages else None
    tables = [path for path in paths if path.suffix.lower() != ".json" and is_table(path, source)]
    others = [path for path in paths if path not in tables]
    original = None if source is None else expanded(source)
    top = common_folder(paths)
    project = read_project(others, top, original, pair, context, leave_out)
    for file in project:
        check_agree(file.languages, pair, file.path)
    files = [file._replace(languages=file.languages or pair) for file in project]
    for path in tables:
        name = name_under(path, top)
        rows, _ = read_test_set(
            TranslationFiles(data=path),
            languages,
            dataclasses.replace(context, gated=False, files=[]),
        )
        context.files.append(SeenFile(file=name, language=pair and pair.target.tag, role="checked"))
        if len({row.system for row in rows}) > 1:
            raise InputError(f"{path} has several systems. Give one column of translations.")
        bare = [dataclasses.replace(row, system=name, reference=None, file=name) for row in rows]
        files.append(ProjectFile(path, name, bare, pair, None))
    if not files:
        raise InputError(f"{top} holds no translations in a format that is read here.")
    return files


def check_languages_are_known(files: Sequence[ProjectFile]) -> None:
    if unknown := next((file for file in files if file.languages is None), None):
        raise InputError(
            f"{unknown.path} does not tell its languages, and the judge needs them. "
            "Give `languages`, as in en-de."
        )


def read_sample(
    path: File, files: Sequence[ProjectFile], languages: str | None, context: ReadContext
) -> list[RatedSet]:
    """A table with no column of languages is of the project's, where that has one pair."""
    pairs = {file.languages for file in files if file.languages}
    only = pairs.pop() if len(pairs) == 1 else None
    sets = read_rated_sets([path], TranslationFiles(), languages, context, only)
    if favours_the_doubted(path, context.trial()):
        raise InputError(
            f"{path}: mostly the strings in doubt are rated, which would make the judge look "
            "better than it is. Rate a random sample of all rows, or every row."
        )
    return sets
