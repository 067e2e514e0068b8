"""The file of what a person has accepted: a line each, with its key first."""

import re

from offline_eval.checks.accepted import FILE, Accepted, file_key
from offline_eval.errors import InputError
from offline_eval.readers.text import ReadContext, read_bytes, read_lines
from offline_eval.values.options import File

# In format 1 no entry names a language, or a file.
FORMAT = 2
HEADER = re.compile(r"# offline-eval accepted findings, format (\d{1,9})")
_FINDING = re.compile(r"[a-z]+:[0-9a-f]{8}(?:@[\w-]+)?\b")


def read_accepted(path: File | None, context: ReadContext) -> Accepted:
    keys = []
    for number, line in enumerate(accepted_lines(path, context), 1):
        stated = HEADER.match(line)
        if stated and int(stated[1]) > FORMAT:
            raise InputError(f"{path} has format {stated[1]}, from a later offline-eval. Upgrade.")
        if line.startswith(FILE):
            keys.append(file_key(line.removeprefix(FILE).partition("  #")[0].strip()))
        elif found := _FINDING.match(line):
            keys.append(found[0])
        elif line and not line.startswith("#"):
            raise InputError(
                f"{path}, line {number}: this is no accepted finding. Remove the line."
            )
    return Accepted(keys)


def accepted_lines(path: File | None, context: ReadContext) -> list[str]:
    return read_lines(path, context) if path is not None and read_bytes(path).strip() else []
