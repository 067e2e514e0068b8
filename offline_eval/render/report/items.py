"""The table of a result's items, as data for the page's script."""

from typing import Any

from offline_eval.render.sheet import harmless
from offline_eval.result import Result, Row

_GRADED = ("model", "row", "topic", "grade", "confidence", "question", "answer", "prediction")
_FIELDS = {
    "gemba": ("segment", "system", "score", "source", "reference", "translation", "errors"),
    "check-judge": (
        "segment",
        "damage",
        "detected",
        "good_score",
        "damaged_score",
        "reference",
        "damaged",
    ),
    "dispersion": ("model", "topic", "response", "cut_off"),
    "qa": _GRADED,
    "grade": (*_GRADED, "human"),
    "choice": (
        "model",
        "task",
        "row",
        "correct",
        "question",
        "transcript",
        "answer",
        "picked",
        "response",
    ),
    "compare": (
        "model",
        "number",
        "change",
        "before",
        "after",
        "question",
        "before_text",
        "after_text",
    ),
}
_SEVERITIES = ("minor", "major", "critical")


def item_table(result: Result) -> Row | None:
    columns = {
        field: cells
        for field in _FIELDS.get(result.method, ())
        for cells in [[_cell(item, field) for item in result.items]]
        if any(cell not in (None, "") for cell in cells)
    }
    headings = [field.replace("_", " ").capitalize() for field in columns]
    return (
        {"headings": headings, "rows": list(zip(*columns.values(), strict=True))}
        if columns
        else None
    )


def _cell(item: Row, field: str) -> Any:
    """A number, a text, or the parts of a text with the severity of each."""
    value = item.get(field)
    if field == "errors":
        return harmless("\n".join(map(_described, value or [])))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return round(value, 2)
    if isinstance(value, list):
        value = " | ".join(filter(None, value))
    if not isinstance(value, str):
        return value
    if field in ("translation", "source") and item.get("errors"):
        # An omission is quoted from the source.
        wanted = field == "translation"
        return _marked(value, [e for e in item["errors"] if e["in_translation"] == wanted])
    return harmless(value)


def _described(error: Row) -> str:
    quote = f': "{error["span"]}"' if error["span"] else ""
    lost = "" if error["in_translation"] or error["in_source"] else " (not in the text)"
    return f"{error['severity']} {error['category']}{quote}{lost}"


def _marked(text: str, errors: list[Row]) -> list[list[str]]:
    """Where spans overlap, the worst shows."""
    severities = [""] * len(text)
    for error in sorted(errors, key=lambda error: _SEVERITIES.index(error["severity"])):
        if error["span"] and (start := text.find(error["span"])) >= 0:
            severities[start : start + len(error["span"])] = [error["severity"]] * len(
                error["span"]
            )
    parts: list[list[str]] = []
    for character, severity in zip(text, severities, strict=True):
        if parts and parts[-1][1] == severity:
            parts[-1][0] += character
        else:
            parts.append([character, severity])
    return [[harmless(part), severity] for part, severity in parts]
