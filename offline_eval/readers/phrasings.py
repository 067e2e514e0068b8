"""The file of a question's phrasings, which the user can edit: one a line, under headings."""

import re
from collections.abc import Sequence

from offline_eval.readers.text import ReadContext, read_lines
from offline_eval.values.options import File
from offline_eval.values.questions import Phrasing

_HEADING = re.compile(r"#\s*(task|written by)\s*:\s*(.+)", re.IGNORECASE)
_USER = "user"


def read_phrasings(path: File, context: ReadContext) -> list[Phrasing]:
    phrasings = []
    headings = {"written by": _USER}
    for line in filter(None, read_lines(path, context)):
        if heading := _HEADING.fullmatch(line):
            headings[heading[1].lower()] = heading[2]
        elif not line.startswith("#"):
            phrasings.append(Phrasing(line, headings["written by"], headings.get("task")))
    return phrasings


def format_phrasings(phrasings: Sequence[Phrasing]) -> str:
    lines = ["# One question a line. Remove or mend the poor ones, then run make-choices again."]
    task = author = None
    for each in phrasings:
        if each.task != task:
            lines += ["", f"# task: {each.task}"]
        if (each.task, each.author) != (task, author):
            lines.append(f"# written by: {each.author}")
        task = each.task
        author = each.author
        lines.append(each.text)
    return "\n".join(lines) + "\n"
