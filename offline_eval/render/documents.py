"""The terminal's tables as Markdown or LaTeX. Markup in a cell stays text."""

import re
from collections.abc import Callable, Sequence

from offline_eval.render.sheet import Sheet, harmless
from offline_eval.render.views import sheets
from offline_eval.result import Result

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


def markdown(result: Result) -> str:
    blocks = []
    for sheet in sheets(result):
        headings, *rows = (f"| {' | '.join(cells)} |" for cells in _cells(sheet, _markdown_text))
        rule = "|" + "".join("---:|" if h.startswith(">") else "---|" for h in sheet.headings)
        table = ["\n".join([headings, rule, *rows])] * bool(sheet.headings)
        blocks += [f"### {_markdown_text(sheet.title)}", *table, *map(_markdown_text, sheet.notes)]
    return "\n\n".join([*blocks, *map(_markdown_text, _footer(result))]) + "\n"


def latex(result: Result) -> str:
    """Tables to \\input into a paper. They need no package."""
    blocks = []
    for sheet in (sheet for sheet in sheets(result) if sheet.headings):
        headings, *rows = (rf"{' & '.join(cells)} \\" for cells in _cells(sheet, _latex_text))
        columns = "".join("r" if heading.startswith(">") else "l" for heading in sheet.headings)
        caption = _latex_text(" ".join([f"{sheet.title}.", *sheet.notes]))
        lines = [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{columns}}}", r"\hline"]
        lines += [headings, r"\hline", *rows, r"\hline", r"\end{tabular}"]
        blocks.append("\n".join([*lines, rf"\caption{{{caption}}}", r"\end{table}"]))
    comments = "\n".join(f"% {_latex_text(line)}" for line in _footer(result))
    return "\n\n".join([*blocks, comments]) + "\n"


def _cells(sheet: Sheet, escape: Callable[[str], str]) -> list[list[str]]:
    headings = [heading.removeprefix(">") for heading in sheet.headings]
    numeric = [heading.startswith(">") for heading in sheet.headings]
    rows = [list(map(_on_one_line, row, numeric)) for row in sheet.rows]
    return [list(map(escape, row)) for row in (headings, *rows)]


def _on_one_line(cell: str, numeric: bool) -> str:
    figure, _, under = cell.partition("\n")
    return f"{figure} ({under})" if numeric and under else cell


def _footer(result: Result) -> Sequence[str]:
    return [f"Signature: {result.signature}", *(f"Warning: {text}" for text in result.warnings)]


def _markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(harmless(text).split())).translate(_ENTITIES)


def _latex_text(text: str) -> str:
    return " ".join(harmless(text).split()).translate(_LATEX)
