"""One sheet of any format, as the texts that its cells show."""

from collections import defaultdict
from dataclasses import dataclass, field

from offline_eval.errors import InputError
from offline_eval.readers.delimited import NumberedCells

MAX_CELLS = 20_000_000
# Why a cell's text may not be what its author saw.
ERROR = "show an error"
UNKNOWN_FORMAT = "have a format that could not be followed, and are read as plain values"
LOCAL_DATE = "show a date in the computer's own format, and are read as year-month-day"
NO_VALUE = "hold a formula that was never calculated"
MERGED = "are merged across columns, and count for their first column only"
HIDDEN = "start hidden rows, which are read too"


@dataclass
class Sheet:
    """Rows and columns count from 1."""

    place: str
    name: str
    visible: bool
    rows: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    doubts: dict[tuple[int, int], str] = field(default_factory=dict)
    _last_row: int = 0
    _last_column: int = 0

    def reach(self, row: int, column: int) -> None:
        self._last_row = max(self._last_row, row)
        self._last_column = max(self._last_column, column)
        if self._last_row * self._last_column > MAX_CELLS:
            raise InputError(
                f"{self.place}, sheet {self.name} spans over {MAX_CELLS:,} cells. "
                "Remove stray cells far from the table, or save it as CSV."
            )

    def put(self, row: int, column: int, text: str, doubt: str | None = None) -> None:
        if text:
            self.reach(row, column)
            self.rows[row][column] = text
        if doubt:
            self.doubts[row, column] = doubt

    def merge(self, top: int, left: int, bottom: int, right: int) -> None:
        """The rows under a merged cell take its value, where they hold anything else."""
        if text := self.rows.get(top, {}).get(left):
            self.reach(bottom, left)
            for row in range(top + 1, bottom + 1):
                if self.rows.get(row):
                    self.rows[row][left] = text
            if right > left:
                self.doubts[top, left] = MERGED

    def numbered_rows(self) -> list[NumberedCells]:
        columns = range(1, self._last_column + 1)
        numbers = range(min(self.rows, default=1), self._last_row + 1)
        return [
            (n, [self.rows[n].get(column, "") for column in columns] if n in self.rows else [])
            for n in numbers
        ]
