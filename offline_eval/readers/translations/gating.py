"""Refuse input that a gate could not judge in whole."""

from offline_eval.errors import InputError
from offline_eval.readers.in_memory import one_or_many
from offline_eval.readers.localization.project import unread_in
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.tables import unchecked_columns
from offline_eval.readers.translations.test_set import (
    TranslationFiles,
    folders_in,
    is_table,
    read_test_set,
)
from offline_eval.text.words import listing


def check_no_system_is_left_out(
    files: TranslationFiles, _: str | None, context: ReadContext
) -> None:
    for folder in folders_in(files):
        if unread := [str(path.relative_to(folder)) for path in unread_in(folder)]:
            raise InputError(
                f"{folder}: these files may hold translations, and the gate cannot read them: "
                f"{listing(unread)}. Export them as XLIFF or PO, or name the files to check."
            )
    if files.systems:
        return
    tables = [each for each in one_or_many(files.data, "data") if is_table(each, files.source)]
    for table in tables:
        if doubtful := unchecked_columns(table, context):
            raise InputError(
                f"{table}: these columns may be systems, and the gate would not check them: "
                f"{listing(doubtful, 30)}. Name each system's column with `systems`."
            )


def check_can_compare(
    files: TranslationFiles, languages: str | None, context: ReadContext, baseline: str
) -> None:
    check_no_system_is_left_out(files, languages, context)
    hypotheses, _ = read_test_set(files, languages, context)
    systems = {each.system for each in hypotheses}
    if systems == {baseline}:
        raise InputError(
            f"The gate has nothing to compare: {baseline} is the only system. Add one."
        )
    if baseline in systems and not any(h.translation for h in hypotheses if h.system == baseline):
        raise InputError(f"The gate has nothing to compare: {baseline} is empty. Check its file.")
