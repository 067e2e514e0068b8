"""The view of a dry run."""

from collections.abc import Iterator

from offline_eval.methods.dry_run import DryRun
from offline_eval.render.layout import Table, View
from offline_eval.text.words import duration, file_size, number


def _tables(result: DryRun, _: object) -> Iterator[Table]:
    rows = [
        [
            row["model"],
            f"{row['requests']:,}",
            number(row["in_journal"], ".0%"),
            f"{row['prompt_tokens']:,}",
            f"{row['reply_tokens']:,}",
            file_size(row["memory"]) if row["memory"] else "",
            duration(row["seconds"]),
        ]
        for row in result.summary
    ]
    headings = ["Model", ">Requests", ">Cached", ">Prompt\ntokens", ">Reply\ntokens", ">Memory"]
    note = "This assumes that each reply reaches its token limit, and that none needs a retry."
    notes = [note] if any(row["reply_tokens"] for row in result.summary) else []
    yield Table("Dry run: nothing was evaluated or saved", [*headings, ">Time"], rows, notes)


VIEW = View(lambda _: "Dry run", _tables)
