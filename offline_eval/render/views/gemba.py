"""The view of `gemba`."""

from collections.abc import Iterator

from offline_eval.checks.linter import by_check
from offline_eval.judge.mqm import MQM_FLOOR, WEIGHTS
from offline_eval.judge.scores import GembaItem
from offline_eval.methods.gemba.result import Gemba, SystemRow
from offline_eval.render.layout import (
    BoxChart,
    Chart,
    Dot,
    DotChart,
    ItemColumns,
    Table,
    View,
    p_value,
    with_interval,
    without_empty_columns,
)
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import counted, interval, number

_MQM_NOTE = "A score estimates people's MQM score: 0 is no error, -1 a minor one, -5 a major one."
_RATING_NOTE = "A score estimates a rating on the scale that the judge was fitted to."
_DOMAINS_A_TABLE = 4
_DIFFERENCES_SHOWN = 10


def _tables(result: Gemba) -> Iterator[Table]:
    settings = result.settings
    yield _stopped(result) if settings.stop else _ranking(result)
    if settings.baseline and not settings.stop:
        yield _against_baseline(result)
    yield _findings(result)
    yield from _by_domain(result)
    yield _errors(result)
    if settings.worst:
        yield _worst(result)
    if settings.diff:
        yield _differences(result, *settings.diff)


def _ranking(result: Gemba) -> Table:
    settings = result.settings
    cells = result.cells
    rows = [
        [
            row["system"],
            "" if settings.baseline else cells[row["system"]]["mark"] or "",
            number(row["score"]),
            interval(row["ci"]),
            _chrf(row),
            str(row["failed"] or ""),
            str(row.get("retried") or ""),
        ]
        for row in result.summary
    ]
    headings = ["System", "Standing", ">Score", ">95% interval", ">chrF", ">Failed", ">Retried"]
    return without_empty_columns(Table(_title(result), headings, rows, _scale_notes(result)))


def _stopped(result: Gemba) -> Table:
    rows = [
        [
            row["system"],
            result.cells[row["system"]]["finding"],
            number(row["score"]),
            number(row.get("difference"), "+z.2f"),
            f"{row['n']:,}",
            _chrf(row),
        ]
        for row in result.summary
    ]
    pivot = result.settings.baseline or result.summary[0]["system"]
    note = (
        f"A lead is over {pivot}, estimated on shared segments. A score is its mean plus that lead."
    )
    headings = ["System", "Standing", ">Score", ">Lead", ">Judged", ">chrF"]
    return without_empty_columns(
        Table(_title(result), headings, rows, [note, *_scale_notes(result)])
    )


def _chrf(row: SystemRow) -> str:
    return number(row["chrf"], ".1f") if "chrf" in row else ""


def _findings(result: Gemba) -> Table:
    counts = {row["system"]: row.get("findings", {}) for row in result.summary}
    rows = [[name, by_check(by_kind) or "none"] for name, by_kind in counts.items()]
    found = any(any(by_kind.values()) for by_kind in counts.values())
    return Table(
        "Checks that need no model",
        ["System", "Findings"],
        rows if found else [],
        ["They do not change the score."],
    )


def _name(item: GembaItem) -> str:
    return item.get("id") or str(item["segment"])


def _title(result: Gemba) -> str:
    settings = result.settings
    scores = "Fitted scores" if settings.scoring == "fitted" else settings.metric
    return (
        f"{scores} by {settings.model['name']}: {settings.direction}, "
        f"{counted(settings.segments, 'segment')}, scale {interval(settings.scale, 'd')}"
    )


def _scale_notes(result: Gemba) -> list[str]:
    if result.settings.scoring != "fitted":
        return []
    scale = _MQM_NOTE if result.settings.scale == [MQM_FLOOR, 0] else _RATING_NOTE
    return [f"{scale} This is not the paper's GEMBA."]


def _against_baseline(result: Gemba) -> Table:
    rows = []
    notes = []
    for row in result.summary:
        if "p" not in row:
            continue
        found = result.cells[row["system"]]["finding"]
        bounds = row.get("difference_ci")
        difference = number(row["difference"], "+z.2f")
        rows.append(
            [row["system"], found, difference, interval(bounds, "+z.2f"), p_value(row["p"])]
        )
        if found in ("better", "worse") and bounds and bounds[0] * bounds[1] < 0:
            notes.append(
                f"For {row['system']}, too few segments differ for the interval to be exact."
            )
    if len(rows) > 1:
        notes.insert(0, f"p and the intervals allow for {len(rows)} comparisons.")
    headings = ["System", "Standing", ">Difference", ">95% interval", ">p"]
    return Table(f"Against {result.settings.baseline}", headings, rows, notes)


def _by_domain(result: Gemba) -> Iterator[Table]:
    cells = {(r["system"], d): c for r in result.summary for d, c in r.get("domains", {}).items()}
    sizes = dict(sorted((domain, cell["n"]) for (_, domain), cell in cells.items()))
    texts = {key: with_interval(cell["score"], cell["ci"], ".1f") for key, cell in cells.items()}
    for start in range(0, len(sizes), _DOMAINS_A_TABLE):
        domains = list(sizes)[start : start + _DOMAINS_A_TABLE]
        rows = [
            [row["system"], *(texts.get((row["system"], domain), "") for domain in domains)]
            for row in result.summary
        ]
        headings = ["System", *(f">{domain}\nn={sizes[domain]}" for domain in domains)]
        yield Table("By domain, with 95% intervals", headings, rows)


def _errors(result: Gemba) -> Table:
    rows = [
        [row["system"], category, *(str(counts[severity]) for severity in WEIGHTS)]
        for row in result.summary
        for category, counts in row.get("errors", {}).items()
    ]
    headings = ["System", "Category", *(f">{severity.title()}" for severity in WEIGHTS)]
    return Table("Errors", headings, rows, groups=[row[0] for row in rows])


def _worst(result: Gemba) -> Table:
    scored = [item for item in result.items if item["score"] is not None]
    scored.sort(key=lambda item: (item["score"], item["segment"]))
    rows = [
        [_name(i), i["system"], number(i["score"]), f"{_given(i)}\n{_judged(i)}".strip()]
        for i in scored[: result.settings.worst]
    ]
    headings = ["Segment", "System", ">Score", "Text"]
    return Table("Worst translations", headings, rows, groups=range(len(rows)))


def _differences(result: Gemba, first: str, second: str) -> Table:
    scored = {(i["system"], i["segment"]): i for i in result.items if i["score"] is not None}
    pairs = [
        (i, scored[second, n])
        for (s, n), i in scored.items()
        if s == first and (second, n) in scored
    ]
    pairs.sort(key=lambda pair: -abs((pair[0]["score"] or 0) - (pair[1]["score"] or 0)))
    rows = [
        [
            f"{_name(pair[0])}\n{_given(pair[0])}".strip(),
            *(f"{number(item['score'])}\n{_judged(item, '')}".strip() for item in pair),
        ]
        for pair in pairs[:_DIFFERENCES_SHOWN]
    ]
    title = f"Where {first} and {second} differ most"
    return Table(title, ["Segment", first, second], rows, groups=range(len(rows)))


def _given(item: GembaItem) -> str:
    texts = {"Source": item["source"], "Reference": item["reference"]}
    return "\n".join(f"{role}: {text}" for role, text in texts.items() if text is not None)


def _judged(item: GembaItem, label: str = "Translation: ") -> str:
    lines = [] if item["translation"] is None else [label + item["translation"]]
    lines += [f"{each['check']}: {each['detail'] or ''}" for each in item.get("findings", [])]
    if translation := item["translation"]:
        for span in item.get("spans", []):
            words = translation[span["start"] : span["end"]]
            lines.append(f'{span["severity"]}: "{words}"')
    for error in item.get("errors") or []:
        elsewhere = " (in the source)" if error["in_source"] else " (not in the translation)"
        mark = "" if error["in_translation"] else elsewhere
        lines.append(f'{error["severity"]} {error["category"]}: "{error["span"] or ""}"{mark}')
    return "\n".join(lines)


def _charts(result: Gemba) -> Iterator[Chart]:
    dots = [Dot(row["system"], row["score"], row["ci"]) for row in result.summary]
    if result.settings.stop:
        yield DotChart("Estimated score", result.settings.metric, dots)
        return
    yield DotChart("Mean score, with 95% intervals", result.settings.metric, dots)
    items = grouped(result.items, lambda item: item["system"])
    scores = {
        d.row: [i["score"] for i in items.get(d.row, []) if i["score"] is not None] for d in dots
    }
    if spread := {system: values for system, values in scores.items() if values}:
        yield BoxChart("The segments' scores: range, quartiles and median", "Score", spread)


VIEW = View(
    lambda result: f"Translation quality, {result.settings.direction}",
    _tables,
    _charts,
    ItemColumns(
        (
            "segment",
            "id",
            "system",
            "score",
            "domain",
            "source",
            "reference",
            "translation",
            "errors",
            "findings",
            "extra",
        ),
        ("system", "segment", "score"),
    ),
)
