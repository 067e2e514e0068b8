"""The options of a table's row: in columns such as choice_a or B, or as a list in one cell."""

from offline_eval.dataset import LETTERS
from offline_eval.errors import InputError
from offline_eval.readers.tables import TableRow, as_text, literal

_STEMS = ("choice", "option", "answer")
_LETTER_COLUMNS = {
    f"choice_{letter}": (
        letter,
        *(f"{stem}{gap}{key}" for stem in _STEMS for gap in ("_", "") for key in (letter, number)),
    )
    for number, letter in enumerate(LETTERS.lower(), 1)
}
OPTION_COLUMNS = {"options": ("choices",), **_LETTER_COLUMNS}


def options_of(row: TableRow) -> list[str]:
    """In the row's order, so that letters keep their meaning. Empty ones at the end are unused."""
    listed = literal(row.cells.get("options"))
    if isinstance(listed, dict):
        listed = list(listed.values())
    if isinstance(listed, list):
        options = [as_text(each, f"{row.place}, options") for each in listed]
    elif row.text("options"):
        raise InputError(f'{row.place}: write the options as a list, as in ["Rome", "Milan"].')
    else:
        last = max((name for name in row.cells if name in _LETTER_COLUMNS), default="")
        options = [row.text(name) for name in _LETTER_COLUMNS if name <= last]
    while options and not options[-1]:
        options.pop()
    return options
