"""The verdict and the terminal's tables as Markdown or LaTeX. Markup in a cell stays text."""

import re
from collections.abc import Callable

from offline_eval.render.layout import Table, harmless
from offline_eval.render.views.table import said, tables
from offline_eval.results.notice import sentence
from offline_eval.results.result import AnyResult

_MARKDOWN = re.compile(r"[\\`*_\[\]|#~$!]|(?<=:)/|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # After a row's end, a bare [ or * would be read as its argument.
        **{character: f"{{{character}}}" for character in "[]*`"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "≥": r"$\geq$",
        "–": "--",
    }
)


def markdown(result: AnyResult) -> str:
    blocks = list(map(_markdown_text, said(result)))
    for table in tables(result):
        headings, *rows = (f"| {' | '.join(cells)} |" for cells in _cells(table, _markdown_text))
        rule = "|" + "".join("---:|" if h.startswith(">") else "---|" for h in table.headings)
        blocks += [f"### {_markdown_text(table.title)}", "\n".join([headings, rule, *rows])]
        blocks += map(_markdown_text, table.notes)
    return "\n\n".join([*blocks, *map(_markdown_text, _footer(result))]) + "\n"


def latex(result: AnyResult) -> str:
    """Tables to \\input into a paper. They need no package."""
    blocks = []
    for table in tables(result):
        headings, *rows = (rf"{' & '.join(cells)} \\" for cells in _cells(table, _latex_text))
        columns = "".join("r" if heading.startswith(">") else "l" for heading in table.headings)
        caption = _latex_text(" ".join([f"{table.title}.", *table.notes]))
        lines = [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{columns}}}", r"\hline"]
        lines += [headings, r"\hline", *rows, r"\hline", r"\end{tabular}"]
        blocks.append("\n".join([*lines, rf"\caption{{{caption}}}", r"\end{table}"]))
    comments = "\n".join(f"% {_latex_text(line)}" for line in said(result) + _footer(result))
    return "\n\n".join([comments, *blocks]) + "\n"


def _cells(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    headings = [heading.removeprefix(">") for heading in table.headings]
    rows = [list(map(_on_one_line, row, table.headings)) for row in table.rows]
    return [list(map(escape, row)) for row in (headings, *rows)]


def _on_one_line(cell: str, heading: str) -> str:
    figure, _, under = cell.partition("\n")
    return f"{figure} ({under})" if heading.startswith(">") and under else cell


def _footer(result: AnyResult) -> list[str]:
    warnings = [f"Warning: {sentence(each)}" for each in result.notices if not each["undermines"]]
    return [*warnings, f"Signature: {result.signature}"]


def _markdown_text(text: str) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", " ".join(harmless(text).split())).translate(_ENTITIES)
    return re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", escaped)  # or a name could start a list


def _latex_text(text: str) -> str:
    return " ".join(harmless(text).split()).translate(_LATEX)
