"""Draw a Table with Rich. Every cell is a Text, since Rich reads [...] in a string as markup."""

import rich.table
from rich import box
from rich.console import Group
from rich.text import Text

from offline_eval.render.layout import Table, harmless

_WIDEST_HEADING = 15


def plain(text: str, style: str = "") -> Text:
    return Text(harmless(text), style)


def draw(table: Table) -> Group:
    grid = rich.table.Table(box=box.ROUNDED, border_style="dim")
    for index, heading in enumerate(table.headings):
        name = plain(heading.removeprefix(">"))
        # Fold, never clip: a narrow terminal must not hide a digit or the end of a name.
        grid.add_column(name, overflow="fold")
        if heading.startswith(">"):  # names and text give way before a figure does
            figures = [len(line) for row in table.rows for line in row[index].split("\n")]
            titles = [min(len(line), _WIDEST_HEADING) for line in name.plain.split("\n")]
            grid.columns[-1].justify = "right"
            grid.columns[-1].width = max(figures + titles)
    for index, row in enumerate(table.rows):
        grid.add_row(*map(plain, row), end_section=table.ruled(index))
    return Group(plain(table.title, "bold"), grid, *map(plain, table.notes))
