"""A check of the input for the command line, which knows its outputs before the run."""

from offline_eval.methods.gemba.score_files import check_score_lines
from offline_eval.readers.text import File, ReadContext
from offline_eval.readers.translations.test_set import TranslationFiles, read_test_set


def check_fits_score_file(
    files: TranslationFiles, languages: str | None, context: ReadContext, path: File
) -> None:
    hypotheses, _ = read_test_set(files, languages, context)
    numbers = {each.segment for each in hypotheses}
    systems = {each.system for each in hypotheses}
    check_score_lines(len(systems), max(numbers), str(path), len(numbers))
