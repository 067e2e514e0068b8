"""The file of findings that a person has accepted: a line each, with its fingerprint first."""

import re

from offline_eval.errors import InputError
from offline_eval.readers.text import ReadContext, read_bytes, read_lines
from offline_eval.values.options import File

FORMAT = 1


def read_accepted(path: File | None, context: ReadContext) -> dict[str, str]:
    """Each line by its fingerprint."""
    lines = read_lines(path, context) if path is not None and read_bytes(path).strip() else []
    accepted = {}
    for number, line in enumerate(lines, 1):
        stated = re.match(r"# offline-eval accepted findings, format (\d{1,9})", line)
        if stated and int(stated[1]) > FORMAT:
            raise InputError(f"{path} has format {stated[1]}, from a later offline-eval. Upgrade.")
        if found := re.match(r"[a-z]+:[0-9a-f]{8}\b", line):
            accepted[found[0]] = line
        elif line and not line.startswith("#"):
            raise InputError(
                f"{path}, line {number}: this is no accepted finding. Remove the line."
            )
    return accepted
