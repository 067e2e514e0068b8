"""Draw a Sheet with Rich. Every cell is a Text, since Rich reads [...] in a string as markup."""

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from offline_eval.render.sheet import Sheet, harmless


def plain(text: str, style: str = "") -> Text:
    return Text(harmless(text), style)


def draw(sheet: Sheet) -> Group:
    table = Table(box=box.ROUNDED, border_style="dim")
    for heading in sheet.headings:
        numeric = heading.startswith(">")
        justify = "right" if numeric else "left"
        # Fold, never clip: a narrow terminal must not hide a digit or the end of a name.
        table.add_column(plain(heading.removeprefix(">")), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for index, row in enumerate(sheet.rows):
        table.add_row(*map(plain, row), end_section=index in sheet.rules)
    return Group(
        plain(sheet.title, "bold"), *[table] * bool(sheet.headings), *map(plain, sheet.notes)
    )
