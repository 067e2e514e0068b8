"""Add what `lint` or `triage` found to an accept file. A person's own lines stay as they are."""

from collections.abc import Iterator
from pathlib import Path

from offline_eval.checks.accepted import JUDGE, file_key, finding_key
from offline_eval.errors import InputError
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.accepted import (
    FORMAT,
    HEADER,
    accepted_lines,
    read_accepted,
)
from offline_eval.render.layout import harmless, shortened
from offline_eval.results.notice import is_gap
from offline_eval.results.result import AnyResult


def with_entries_of(result: AnyResult, path: Path) -> str:
    if result.settings.no_text:
        raise InputError(f"{path} knows a finding by its text. Write it with the text left in.")
    existing = path if path.exists() else None
    known = read_accepted(existing, ReadContext()).keys
    lines = [line for line in accepted_lines(existing, ReadContext()) if not HEADER.match(line)]
    new = dict([*_files(result), *_findings(result)])
    lines += [harmless(f"{key}  {words}") for key, words in new.items() if key not in known]
    header = f"# offline-eval accepted findings, format {FORMAT}. Delete a line to see it again."
    return "".join(f"{line}\n" for line in [header, *lines])


def _files(result: AnyResult) -> Iterator[tuple[str, str]]:
    doubted = {each["about"] for each in result.notices if is_gap(each)}
    for each in result.run.get("files", []):
        if each["role"] == "unread" or each["file"] in doubted:
            yield file_key(each["file"]), "# not read, or not all of it"


def _findings(result: AnyResult) -> Iterator[tuple[str, str]]:
    for item in result.items:
        findings = item.get("findings", [item])
        details = {each["check"]: each["detail"] for each in findings}
        if item.get("doubted"):
            details[JUDGE] = item["translation"]
        pair = item["languages"] or ""
        language = pair.partition(":" if ":" in pair else "-")[2]
        for check, detail in details.items():
            key = finding_key(check, item["source"] or "", item["translation"] or "", language)
            yield key, f"{shortened(item['id'] or item['source'], 60)}  ({shortened(detail, 80)})"
