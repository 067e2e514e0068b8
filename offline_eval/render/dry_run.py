"""The table of `--dry-run`."""

from offline_eval.render.sheet import Sheet, file_size, number
from offline_eval.result import Result


def dry_run_sheets(result: Result) -> list[Sheet]:
    rows = [
        [
            row["model"],
            f"{row['requests']:,}",
            number(row["in_journal"], ".0%"),
            f"{row['prompt_tokens']:,}",
            f"{row['reply_tokens']:,}",
            file_size(row["memory"]) if row["memory"] else "",
            _duration(row["seconds"]),
        ]
        for row in result.summary
    ]
    headings = ["Model", ">Requests", ">In the\njournal", ">Prompt tokens\nto decode"]
    headings += [">Reply tokens,\nestimated", ">Memory", ">Time"]
    notes = [
        f"Expected time on this machine: {_duration(sum(r['seconds'] for r in result.summary))}. "
        "It takes each generated reply to reach its token limit, and counts no retries."
    ]
    return [Sheet("Dry run: nothing was evaluated or saved", headings, rows, notes)]


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
