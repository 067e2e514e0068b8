"""The view of `lint`."""

from collections.abc import Iterator

from offline_eval.methods.lint.schema import Lint
from offline_eval.render.layout import ItemColumns, Table, View, shortened, without_empty_columns

_FINDINGS_SHOWN = 30


def _tables(result: Lint, _: object) -> Iterator[Table]:
    rows = [[r["system"], r["check"], f"{r['count']:,}"] for r in result.summary if r["count"]]
    yield Table(
        "Findings by check", ["System", "Check", ">Count"], rows, groups=[r[0] for r in rows]
    )
    rows = [
        [
            item["id"] or str(item["segment"]),
            item["system"],
            item["check"],
            shortened(item["detail"], 150),
        ]
        for item in result.items[:_FINDINGS_SHOWN]
    ]
    notes = [f"These are the first {len(rows)} of {len(result.items):,}. A saved result has all."]
    headings = ["Segment", "System", "Check", "Detail"]
    yield without_empty_columns(
        Table("Findings", headings, rows, notes if len(rows) < len(result.items) else [])
    )


VIEW = View(
    lambda _: "Checks of numbers, tags, placeholders and terms",
    _tables,
    items=ItemColumns(
        ("segment", "id", "system", "check", "detail", "source", "translation", "extra")
    ),
)
