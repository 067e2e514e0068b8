"""The tables of `meta`."""

from offline_eval.render.sheet import Sheet, interval, number, with_interval
from offline_eval.result import Result, Row

_MEASURES = {"pearson": "Pearson", "spa": "SPA", "tau_b": "tau-b", "acc_eq": "acc_eq*"}
_LEGEND = (
    "Pairs, Pearson and SPA are about systems; tau-b and acc_eq* about segments. "
    "95% intervals stand under the figures."
)


def meta_sheets(result: Result) -> list[Sheet]:
    pairs = result.settings["pairs"]
    sheets = [
        _sheet(
            f"Agreement with people: {pair}, {len(size['systems'])} systems, "
            f"{size['segments']:,} segments",
            {row["metric"]: row["by_pair"][pair] for row in result.summary},
        )
        for pair, size in pairs.items()
    ]
    if len(pairs) > 1:
        pooled = {row["metric"]: row for row in result.summary}
        sheets.append(_sheet(f"Pooled over {', '.join(pairs)}", pooled))
    given = [row for row in result.summary if not row["baseline"]]
    sheets[-1].notes = [_LEGEND, *map(metric_finding, given)]
    return sheets


def _sheet(title: str, figures: dict[str, Row]) -> Sheet:
    rows = [
        [
            metric,
            f"{row['pairs_agree']}/{row['pairs']} "
            + with_interval(row["accuracy"], row["accuracy_ci"], ".0%"),
            *(with_interval(row[key], row[f"{key}_ci"], ".3f", ".2f") for key in _MEASURES),
        ]
        for metric, row in figures.items()
    ]
    headings = ["Metric", ">Pairs", *(f">{name}" for name in _MEASURES.values())]
    return Sheet(title, headings, rows, rules=set(range(len(rows))))


def metric_finding(row: Row) -> str:
    leads = {name: lead for name, lead in row["acc_eq_leads"].items() if lead["ci"]}
    if not leads:
        return f"{row['metric']} has too few scores to be held against a baseline."
    name, lead = min(leads.items(), key=lambda pair: pair[1]["difference"])
    low, high = lead["ci"]
    relation = "beats" if low > 0 else "falls behind" if high < 0 else "cannot be told from"
    return (
        f"On acc_eq*, {row['metric']} {relation} the best baseline, {name}: "
        f"{number(lead['difference'], '+z.3f')} ({interval(lead['ci'], '+z.3f')})."
    )
