"""Read ratings as reviewers return them: in a review workbook, or any table of ID and rating."""

import contextlib
import dataclasses
import math
import re
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.columns import Columns, MissingColumnError, label_of
from offline_eval.readers.tables import SPREADSHEETS, TableRow, read_table
from offline_eval.readers.text import ReadContext, read_text
from offline_eval.readers.translations.scores import MISSING
from offline_eval.readers.translations.tables import COLUMNS
from offline_eval.text.words import listing
from offline_eval.values.options import File
from offline_eval.values.ratings import Review

RATING = ("rating", "human_score", "mqm", "ratings", "my_rating", "human_rating", "bewertung")
REVIEW_COLUMNS = {
    **COLUMNS.required,
    **COLUMNS.optional,
    **dict.fromkeys(("sample", "score", "findings", "comment", "file", "decision"), ()),
}
_BY_ID = Columns({"human": RATING}, REVIEW_COLUMNS)
_OUR_LAYOUT = Columns(
    {"sample": (), "score": (), "translation": ()},
    {"human": RATING, "comment": ()},
    keeps_others=True,
)
_RATINGS_HEADER = re.compile(r"(?im)^(?=.*\b(?:id|key|seg\w*)\b).*\b(?:rating|human|mqm|sample)")
_TOTALS = ("", "average", "avg", "mean", "total", "sum", "mittelwert", "durchschnitt", "moyenne")
_FEWEST_FOR_A_SCALE = 10


def is_ratings_table(path: Path, context: ReadContext) -> bool:
    """A score file has no header, whatever its name."""
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return bool(_RATINGS_HEADER.search(read_text(path, context)[:2000]))
    return path.suffix.lower() in (*SPREADSHEETS, ".jsonl", ".ndjson")


def read_reviews(path: File, context: ReadContext) -> list[Review]:
    reviews = []
    for row, rating in rated_rows(read_rating_table(path, _BY_ID, context), context):
        if rating is not None:
            review = Review(
                place=row.place,
                name=row.text("id") or row.needed("segment").removesuffix(".0"),
                segment=row.text("segment").removesuffix(".0"),
                system=row.text("system"),
                source=row.text("source"),
                translation=row.text("translation"),
                score=_number(row.text("score")),
                rating=rating,
                doubtful=row.text("sample").casefold() == "doubtful",
            )
            reviews.append(review)
    return reviews


def read_rating_table(path: File, columns: Columns, context: ReadContext) -> list[TableRow]:
    """Where the column Rating is gone or empty, a review's one other column of numbers is it."""
    trial = context.trial()
    with contextlib.suppress(MissingColumnError):
        rows = read_table(path, columns, trial)
        if any(row.text("human") for row in rows):
            context.notices += trial.notices
            return rows
    renamed = _columns_of_numbers(path, context)
    if len(renamed) != 1:
        return read_table(path, columns, context)
    context.gap("unclear", path, 1, f"{path}: the column {renamed[0]} is taken as the ratings.")
    required = {**columns.required, "human": (label_of(renamed[0]),)}
    return read_table(path, dataclasses.replace(columns, required=required), context)


def rated_rows(rows: list[TableRow], context: ReadContext) -> list[tuple[TableRow, float | None]]:
    """Less a row of totals. A rating that lies far outside the others' scale counts as none."""
    totals = [row for row in rows if row.text("human") and _is_total(row)]
    if totals:
        context.note(
            None,
            f"Left out, as an average or a total: {listing([row.place for row in totals], 3)}.",
        )
    rated = [(row, _rating(row)) for row in rows if row not in totals]
    typos = _typos([rating for _, rating in rated if rating is not None])
    if named := [f"{rating:g} in {row.place}" for row, rating in rated if rating in typos]:
        context.gap(
            "unread",
            None,
            len(named),
            f"Left out, as far outside the scale of the other ratings: {listing(named)}.",
        )
    return [(row, None if rating in typos else rating) for row, rating in rated]


def looks_like_review(path: Path) -> bool:
    with contextlib.suppress(InputError):
        return bool(read_table(path, _OUR_LAYOUT, ReadContext()))
    return False


def _columns_of_numbers(path: File, context: ReadContext) -> list[str]:
    if not looks_like_review(Path(path)):
        return []
    filled: dict[str, list[str]] = {}
    by_id = Columns({"id": COLUMNS.optional["id"], "system": ()}, keeps_others=True)
    rows = []
    with contextlib.suppress(InputError):
        rows = read_table(path, by_id, context.trial())
    for row in rows:
        for name, cell in row.others.items():
            if not _BY_ID.named(name) and str(cell).strip():
                filled.setdefault(name, []).append(str(cell))
    return [name for name, cells in filled.items() if None not in map(_number, cells)]


def _is_total(row: TableRow) -> bool:
    labels = [
        row.text(name).casefold().strip(" :")
        for name in ("id", "segment", "system", "source", "translation")
    ]
    return all(label in _TOTALS for label in labels) and sum(map(bool, labels)) <= 1


def _typos(ratings: list[float]) -> set[float]:
    """Such as 55 for 5. A rare 25 among MQM's penalties of 0, 1 and 5 is meant."""
    ordered = sorted(ratings)
    usual = ordered[: -max(1, len(ordered) // 30)]
    if len(usual) < _FEWEST_FOR_A_SCALE or usual[-1] <= 0:
        return set()
    limit = 2 * max(usual[-1], 5) if usual[0] >= 1 and usual[-1] <= 10 else max(4 * usual[-1], 25)
    return {rating for rating in ordered if rating > limit}


def _number(text: str) -> float | None:
    """With a decimal comma too. 1,000 could be either, and is no number."""
    with contextlib.suppress(ValueError):
        value = float(
            re.sub(r"^([-+]?\d+),(?!\d{3}$)(\d+)$", r"\1.\2", text.strip().replace("−", "-"))
        )
        return value if math.isfinite(value) else None
    return None


def _rating(row: TableRow) -> float | None:
    text = row.text("human")
    rating = _number(text)
    if rating is None and text and text.lower() not in MISSING:
        raise InputError(f"{row.place}: the human rating must be a number such as -1.5, or empty.")
    return rating
