"""The tables of `dispersion`."""

from offline_eval.render.sheet import Sheet, interval, number, rules_between, shortened
from offline_eval.result import Result, Row

_COMMONEST_SHOWN = 3


def dispersion_sheets(result: Result) -> list[Sheet]:
    sheets = []
    for topic in dict.fromkeys(row["topic"] for row in result.summary):
        rows = [row for row in result.summary if row["topic"] == topic]
        sheets.append(_counts(topic, rows))
        if not result.settings.get("no_text"):
            sheets.append(_commonest(rows))
    return sheets


def _counts(topic: str, summary: list[Row]) -> Sheet:
    rows = [
        [
            row["model"] + (f" ({row['flag']})" if row["flag"] else ""),
            row["embedding"],
            str(row["dispersion"]),
            number(row["interpolated"], ".1f"),
            interval(row["interpolated_ci"], ".1f"),
            f"{row['distinct']}/{row['n']}",
        ]
        for row in summary
    ]
    embeddings = [row["embedding"] for row in summary]
    groups = [[row for row in summary if row["embedding"] == e] for e in dict.fromkeys(embeddings)]
    return Sheet(
        f"Response dispersion: {topic} (lower goes with more knowledge)",
        ["Model", "Embedding", ">Count", ">Interp.", ">95% interval", ">Distinct"],
        rows,
        [topic_finding(group) for group in groups if len(group) > 1],
        rules_between(embeddings),
    )


def topic_finding(ranked: list[Row]) -> str:
    start = f"By {ranked[0]['embedding']},"
    findings = [
        f"{row['model']} is likelier to know this topic than {' or '.join(row['lower_than'])}"
        for row in ranked
        if row["lower_than"]
    ]
    if findings:
        pairs, told = len(ranked) * (len(ranked) - 1) / 2, sum(len(r["lower_than"]) for r in ranked)
        rest = " The intervals cannot tell for the other pairs." if told < pairs else ""
        return f"{start} {'; '.join(findings)}.{rest}"
    if sum(not row["flag"] for row in ranked) < 2 or len({row["n"] for row in ranked}) > 1:
        return f"{start} these counts cannot tell which model knows this topic: see the warnings."
    return f"{start} the intervals overlap, and cannot tell which model knows this topic better."


def _commonest(summary: list[Row]) -> Sheet:
    by_model = {row["model"]: row["commonest"][:_COMMONEST_SHOWN] for row in summary}
    rows = [
        [model, str(entry["count"]), shortened(entry["response"], 100) or "(empty)"]
        for model, entries in by_model.items()
        for entry in entries
    ]
    rules = rules_between([row[0] for row in rows])
    return Sheet("Commonest responses", ["Model", ">Times", "Response"], rows, rules=rules)
