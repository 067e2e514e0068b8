"""The tables of `gemba` and `check-judge`."""

import statistics

from offline_eval.render.sheet import (
    Sheet,
    interval,
    number,
    p_value,
    rules_between,
    verdict,
    with_interval,
)
from offline_eval.result import Result, Row, counted

_SEVERITIES = ("critical", "major", "minor")


def gemba_sheets(result: Result) -> list[Sheet]:
    first = result.summary[0]
    sheets = [_ranking(result)]
    if any("difference" in row for row in result.summary):
        sheets.append(_against_baseline(result))
    if "domains" in first:
        sheets.append(_by_domain(result))
    if any(row.get("errors") for row in result.summary):
        sheets.append(_errors(result))
    return sheets


def worst_sheet(result: Result, count: int) -> Sheet:
    scored = [item for item in result.items if item["score"] is not None]
    worst = sorted(scored, key=lambda item: (item["score"], item["segment"]))[:count]
    rows = [
        [str(item["segment"]), item["system"], number(item["score"]), _texts(item)]
        for item in worst
    ]
    headings = [">Segment", "System", ">Score", "Text"]
    return Sheet("Worst translations", headings, rows, rules=set(range(len(rows))))


def check_judge_sheets(result: Result) -> list[Sheet]:
    settings = result.settings
    title = (
        f"Does {settings['model']['name']} score damaged translations lower? "
        f"({settings['metric']}, {settings['pair']}, {counted(settings['segments'], 'segment')})"
    )
    rows = [
        [row["damage"], number(row["detected"], ".0%"), interval(row["ci"], ".0%"), str(row["n"])]
        for row in result.summary
    ]
    headings = ["Damage", ">Detected", ">95% interval", ">n"]
    return [Sheet(title, headings, rows, [result.summary[0]["verdict"]], {0})]


def _ranking(result: Result) -> Sheet:
    settings, summary = result.settings, result.summary
    title = (
        f"{settings['metric']} by {settings['model']['name']}: {settings['pair']}, "
        f"{counted(settings['segments'], 'segment')}, scale {interval(settings['scale'], 'd')}"
    )
    headings = [">Cluster", "System", ">Score", ">95% interval", ">Failed"]
    rows = [
        [
            number(row["cluster"], "d"),
            row["system"],
            number(row["score"]),
            interval(row["ci"]),
            str(row["failed"]),
        ]
        for row in summary
    ]
    clusters = [row["cluster"] for row in summary]
    return Sheet(title, headings, rows, _ranking_notes(result), rules_between(clusters))


def _ranking_notes(result: Result) -> list[str]:
    settings, items = result.settings, result.items
    notes = []
    if len(result.summary) > 1:
        notes.append("Each system beats all systems of later clusters (paired test, p < 0.05).")
    if "valid_probability" in items[0]:
        valid = statistics.fmean(item["valid_probability"] for item in items)
        notes.append(f"{valid:.1%} of the judge's probability fell on valid answers.")
    if "retries" in items[0]:
        retried = statistics.fmean(item["retries"] > 0 for item in items)
        failed = statistics.fmean(item["score"] is None for item in items)
        notes.append(f"{retried:.1%} of the answers needed a retry, and {failed:.1%} failed.")
    if checked := result.run.get("judge_check"):
        notes.append(checked["verdict"])
    else:
        notes.append(
            f"This judge is untested on {settings['pair']}. Test it with: offline-eval check-judge"
        )
    return notes


def _against_baseline(result: Result) -> Sheet:
    others = [row for row in result.summary if "difference" in row]
    rows = [
        [
            row["system"],
            number(row["difference"], "+z.2f"),
            interval(row["difference_ci"], "+z.2f"),
            p_value(row["p"]),
            verdict(row["difference"], row["p"]),
        ]
        for row in others
    ]
    note = f"p (Holm) and intervals (Bonferroni) allow for {counted(len(rows), 'comparison')}."
    headings = ["System", ">Difference", ">95% interval", ">p", "Finding"]
    return Sheet(f"Against {result.settings['baseline']}", headings, rows, [note])


def _by_domain(result: Result) -> Sheet:
    domains = sorted({domain for row in result.summary for domain in row["domains"]})
    cells = [
        (domain, row["system"], row["domains"][domain])
        for domain in domains
        for row in result.summary
        if domain in row["domains"]
    ]
    if len(domains) > 5:
        rows = [[d, s, number(c["score"]), interval(c["ci"]), str(c["n"])] for d, s, c in cells]
        headings = ["Domain", "System", ">Score", ">95% interval", ">n"]
        return Sheet("By domain", headings, rows, rules=rules_between([row[0] for row in rows]))
    sizes = {domain: cell["n"] for domain, _, cell in cells}
    found = {(domain, system): cell for domain, system, cell in cells}
    rows = [
        [
            row["system"],
            *(_domain_cell(found.get((domain, row["system"]), {})) for domain in domains),
        ]
        for row in result.summary
    ]
    headings = ["System", *(f">{domain}\nn={sizes[domain]}" for domain in domains)]
    return Sheet("By domain, with 95% intervals", headings, rows)


def _domain_cell(cell: Row) -> str:
    return with_interval(cell.get("score"), cell.get("ci"), ".1f")


def _errors(result: Result) -> Sheet:
    rows = [
        [row["system"], category, *(str(counts[severity]) for severity in _SEVERITIES)]
        for row in result.summary
        for category, counts in row["errors"].items()
    ]
    headings = ["System", "Category", *(f">{severity.title()}" for severity in _SEVERITIES)]
    return Sheet("Errors", headings, rows, rules=rules_between([row[0] for row in rows]))


def _texts(item: Row) -> str:
    roles = [role for role in ("source", "reference", "translation") if item[role] is not None]
    lines = [f"{role.title()}: {item[role]}" for role in roles]
    for error in item.get("errors") or []:
        elsewhere = " (in the source)" if error["in_source"] else " (not in the translation)"
        mark = "" if error["in_translation"] else elsewhere
        lines.append(f'{error["severity"]} {error["category"]}: "{error["span"] or ""}"{mark}')
    return "\n".join(lines)
