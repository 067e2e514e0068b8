"""`lint`."""

from collections.abc import Sequence

from offline_eval.api.result import Result
from offline_eval.api.run import Run
from offline_eval.methods.lint import evaluate
from offline_eval.readers.in_memory import Table, one_or_many
from offline_eval.readers.lines import Lines
from offline_eval.readers.text import File
from offline_eval.readers.translations.accepted import read_accepted
from offline_eval.readers.translations.glossary import read_glossary
from offline_eval.readers.translations.parallel import Systems
from offline_eval.readers.translations.test_set import TranslationFiles, read_by_language


def lint(
    source: Lines | None = None,
    translations: Systems | None = None,
    reference: Lines | Sequence[Lines] | None = None,
    *,
    data: Table | None = None,
    systems: str | Sequence[str] | None = None,
    languages: str | None = None,
    glossary: Table | None = None,
    skip: str | Sequence[str] = (),
    accept: File | None = None,
    encoding: str | None = None,
    sheet: str | Sequence[str] | None = None,
) -> Result:
    """Check numbers, tags, placeholders and terms, with no model. It takes what `gemba` does."""
    with Run({"encoding": encoding, "sheet": sheet}) as run:
        columns = one_or_many(systems, "systems")
        files = TranslationFiles(source, translations, reference, data, None, columns)
        parts = [
            evaluate.Part(hypotheses, pair, read_glossary(glossary, pair, run.files))
            for hypotheses, pair in read_by_language(files, languages, run.files)
        ]
        accepted = read_accepted(accept, run.files)
        return run.finish(evaluate.lint(parts, one_or_many(skip, "skip"), accepted))
