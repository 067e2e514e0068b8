"""Read what `fit` takes: ratings with their texts, in any of three forms."""

from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.languages import (
    check_agree,
    may_be_one_language,
    pair_in,
    parse_pair,
    typed_pair,
)
from offline_eval.readers.lines import lines_of
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.parallel import read_parallel
from offline_eval.readers.translations.rating_places import check_any, match_ratings, note_unmatched
from offline_eval.readers.translations.ratings import rated_by, read_rated_table
from offline_eval.readers.translations.reviews import read_reviews
from offline_eval.readers.translations.scores import read_scores
from offline_eval.readers.translations.test_set import TranslationFiles, read_test_set
from offline_eval.values.options import File
from offline_eval.values.ratings import Rated, RatedSet
from offline_eval.values.translations import LanguagePair


def read_rated_sets(
    files: list[File],
    texts: TranslationFiles,
    languages: str | None,
    context: ReadContext,
    usual: LanguagePair | None = None,
) -> list[RatedSet]:
    """`usual` serves a file whose languages nothing states."""
    given = typed_pair(languages, context.notices) if languages else None
    if not files:
        raise InputError("Give at least one file of ratings as `rated`.")
    sets = []
    for file in files:
        pair = None
        if texts.data is not None:
            tables = TranslationFiles(reference=texts.reference, data=texts.data)
            hypotheses, pair = read_test_set(tables, languages, context)
            found = match_ratings(read_reviews(file, context), hypotheses, {})
            check_any(found, hypotheses, str(file))
            note_unmatched(found, file, context)
            rows = found.rated
        else:
            rows = _with_texts(file, texts, len(files) == 1, context)
        for named in dict.fromkeys(row.languages for row in rows):
            stated = parse_pair(named, context.notices) if named else pair
            of_pair = [row for row in rows if row.languages == named]
            check_agree(stated, given, file)
            sets.append(RatedSet(stated or _pair(file, given, usual), of_pair))
    return sets


def _with_texts(
    file: File, texts: TranslationFiles, alone: bool, context: ReadContext
) -> list[Rated]:
    is_score_file = Path(file).suffix.lower() == ".score"
    parallel = texts.source, texts.translations, texts.reference, texts.docs
    if not is_score_file and all(each is None for each in parallel):
        return read_rated_table(file, context)
    if not (alone and is_score_file) or texts.source is None or texts.translations is None:
        raise InputError(
            "Give tables alone, or one .seg.score file with `source` and `translations`."
        )
    documents = None if texts.docs is None else lines_of(texts.docs, "docs", context)
    hypotheses = read_parallel(
        texts.source, texts.translations, texts.reference, documents, context
    )
    return rated_by(read_scores(file, context), hypotheses, documents or [], context)


def _pair(file: File, given: LanguagePair | None, usual: LanguagePair | None) -> LanguagePair:
    named = pair_in(Path(file).name)
    if named and not may_be_one_language(named):
        check_agree(parse_pair(named), given, f"By its name, {file}")
        return given or parse_pair(named)
    if pair := given or usual:
        return pair
    raise InputError(f"Cannot tell the languages of {file}. Give `languages`, as in de-en.")
