"""The options of a table's row: in columns such as choice_a or B, or as a list in one cell."""

from offline_eval.errors import UnusableError
from offline_eval.readers.json_rows import literal
from offline_eval.readers.tables import TableRow, as_text
from offline_eval.values.questions import LETTERS

_STEMS = ("choice", "option", "answer")
_FROM_1 = {
    f"choice_{letter}": (
        letter,
        *(f"{stem}{gap}{key}" for stem in _STEMS for gap in ("_", "") for key in (letter, number)),
    )
    for number, letter in enumerate(LETTERS.lower(), 1)
}
# Where columns count from 0, this one comes before choice_a, which is then option_1.
_LETTER_COLUMNS = {
    "choice_0": tuple(f"{stem}{gap}0" for stem in _STEMS for gap in ("_", ""))
} | _FROM_1
OPTION_COLUMNS = {"options": ("choices",), **_LETTER_COLUMNS}


def options_of(row: TableRow) -> list[str]:
    """In the row's order, so that letters keep their meaning. Empty ones at the end are unused."""
    keyed = keyed_options(row)
    listed = literal(row.cells.get("options"))
    if keyed and keyed.keys() <= set(LETTERS):
        options = [keyed.get(letter, "") for letter in LETTERS]
    elif keyed:
        options = list(keyed.values())
    elif isinstance(listed, list):
        options = [as_text(each, f"{row.place}, options") for each in listed]
    elif row.text("options"):
        raise UnusableError(f'{row.place}: write the options as a list, as in ["Rome", "Milan"]')
    else:
        first = "choice_0" if "choice_0" in row.cells else "choice_a"
        last = max((name for name in row.cells if name in _LETTER_COLUMNS), default="")
        options = [row.text(name) for name in _LETTER_COLUMNS if first <= name <= last]
    while options and not options[-1]:
        options.pop()
    return options


def keyed_options(row: TableRow) -> dict[str, str]:
    """Those that an object gives, by their keys in upper case."""
    given = literal(row.cells.get("options"))
    place = f"{row.place}, options"
    if not isinstance(given, dict):
        return {}
    pairs: list[tuple[object, object]] = list(given.items())
    keys = given.get("label")
    texts = given.get("text")
    if isinstance(keys, list) and isinstance(texts, list) and len(keys) == len(texts):  # as in ARC
        pairs = list(zip(keys, texts, strict=True))
    keyed = {as_text(key, place).upper(): as_text(text, place) for key, text in pairs}
    if len(keyed) < len(pairs):
        raise UnusableError(f"{place}: a key comes twice", "Give each option its own.")
    return dict(sorted(keyed.items(), key=lambda p: int(p[0]) if p[0].isdecimal() else 0))
