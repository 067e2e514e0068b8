"""The views of `lint` and `triage`."""

from collections.abc import Iterator, Sequence

from offline_eval.methods.lint.evaluate import FindingItem, Lint
from offline_eval.methods.triage.result import FileRow, StringItem, Triage
from offline_eval.methods.triage.verdict import queue, reason
from offline_eval.render.layout import ItemColumns, Table, View, shortened, without_empty_columns
from offline_eval.stats.grouping import grouped

_FINDINGS_SHOWN = 30

_STRINGS_SHOWN = 10


def _lint_tables(result: Lint) -> Iterator[Table]:
    rows = [[r["system"], r["check"], f"{r['count']:,}"] for r in result.summary if r["count"]]
    yield Table(
        "Findings by check", ["System", "Check", ">Count"], rows, groups=[r[0] for r in rows]
    )
    # Where a system is one file, or one column, its name says all.
    systems = {row["system"] for row in result.summary}
    has_files = len(result.run.get("files", [])) > len(systems) or "+" in (
        result.settings.pair or ""
    )
    rows = [
        [
            item["id"] or str(item["segment"]),
            _place(item) if has_files else item["system"],
            item["check"],
            shortened(item["detail"], 150),
        ]
        for item in result.items[:_FINDINGS_SHOWN]
    ]
    notes = [f"These are the first {len(rows)} of {len(result.items):,}. A saved result has all."]
    headings = ["Segment", "File" if has_files else "System", "Check", "Detail"]
    yield without_empty_columns(
        Table("Findings", headings, rows, notes if len(rows) < len(result.items) else [])
    )


def _place(item: FindingItem | StringItem) -> str:
    return "\n".join(filter(None, [item["file"], item["languages"]]))


LINT_VIEW = View(
    lambda _: "Checks of numbers, tags, placeholders and terms",
    _lint_tables,
    items=ItemColumns(
        (
            *("segment", "id", "system", "file", "languages", "check", "detail"),
            *("source", "translation", "extra"),
        )
    ),
)


def _triage_tables(result: Triage) -> Iterator[Table]:
    by_pair = grouped(result.summary, lambda row: row["languages"] or "not stated")
    headings = ["Languages", ">Files", ">Strings", ">Ship", ">Review", ">Words to review"]
    yield Table("By language", headings, [[pair, *_sums(rows)] for pair, rows in by_pair.items()])
    if trade := result.run.get("trade"):
        rows = [[f"{each['miss_rate']:.0%}", f"{each['shipped']:.0%}"] for each in trade]
        yield Table("At each miss rate", [">Miss rate", ">Would ship"], rows)
    doubted = [item for item in queue(result) if item["decision"] == "review"]
    rows = [
        [
            f"{_place(item)}\n{item['id'] or item['segment']}",
            f"{shortened(item['source'], 120)}\n{shortened(item['translation'], 120)}".strip(),
            shortened(reason(item), 150),
        ]
        for item in doubted[:_STRINGS_SHOWN]
    ]
    notes = []
    if len(rows) < len(doubted):
        notes.append(
            f"These are the first {len(rows)} of {len(doubted):,}. A saved result has all."
        )
    headings = ["String", "Source and translation", "Why"]
    yield without_empty_columns(Table("Read these first", headings, rows, notes, range(len(rows))))


def _sums(rows: Sequence[FileRow]) -> list[str]:
    counts = [(1, row["n"], row["ship"], row["review"], row["review_words"]) for row in rows]
    return [f"{sum(column):,}" for column in zip(*counts, strict=True)]


TRIAGE_VIEW = View(
    lambda _: "Which strings can ship",
    _triage_tables,
    items=ItemColumns(
        (
            *("file", "languages", "id", "decision", "reason", "score", "threshold"),
            *("source", "translation", "note"),
        ),
        order=lambda result: [{**item, "reason": reason(item)} for item in queue(result)],
    ),
)
