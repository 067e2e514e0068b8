"""Which model to keep: the best on the evidence and, among equals, the smallest."""

from collections.abc import Mapping, Sequence

from offline_eval.comparison.schema import Column, ModelRow
from offline_eval.methods.divergence.verdict import KL
from offline_eval.methods.verdict import Cell, sizes
from offline_eval.text.words import file_size, listing

Ranks = Mapping[str, Mapping[str, Cell]]
# Below this many items, a test tells only very different models apart.
_AMPLE_ITEMS = 200
# By what a measure counts: its subject, and what its leader does.
_SKILLS = {
    "question": ("the questions", "answers the questions best"),
    "segment": ("the translations", "translates best"),
    "response": ("the topics", "has the lowest dispersion"),
}


def recommend(rows: Sequence[ModelRow], columns: Sequence[Column], ranks: Ranks) -> list[str]:
    """Nothing, where the rows are not models' files."""
    models = {row["model"]: row for row in rows if row["size"]}
    marked = {
        m: {name for name in models.keys() & cells if cells[name]["mark"]}
        for m, cells in ranks.items()
    }
    tested = [column for column in columns if len(marked[column["measure"]]) > 1]
    hints = [c for c in tested if c["measure"].startswith("dispersion")]
    direct = [c for c in tested if c not in hints and not c["measure"].startswith(KL.name)]
    evidence = direct or hints
    tables = [ranks[column["measure"]] for column in evidence]
    whole = [name for name in models if all(name in marked[c["measure"]] for c in evidence)]
    if not evidence or len(whole) < 2:
        return []
    losses = {name: sum(table[name]["mark"] == "worse" for table in tables) for name in whole}
    equals = [name for name in whole if losses[name] == min(losses.values())]
    equals.sort(
        key=lambda name: (models[name]["size"], -(models[name]["tokens_per_second"] or 0), name)
    )
    keep, *others = equals
    size = file_size(models[keep]["size"] or 0)
    if losses[keep]:
        reason = "No model leads on everything, and it is the smallest that trails least"
    elif others:
        reason = f"It is not shown to differ from {listing(others)}, and it is the smallest"
    else:
        won = [
            _in_words(c, evidence)[1]
            for c, t in zip(evidence, tables, strict=True)
            if t[keep]["mark"] == "best"
        ]
        reason = (
            f"It {listing(list(dict.fromkeys(won)))}"
            if won
            else "Each other model is worse at something"
        )
    lead = f"Keep {keep} ({size})" if direct else f"As a hint only, keep {keep} ({size})"
    sentences = [f"{lead}. {reason}."]
    if not direct:
        sentences.append("Dispersion alone does not show knowledge. Questions with answers would.")
    elif (
        others and (most := max(n for table in tables for n in sizes(table) or [0])) < _AMPLE_ITEMS
    ):
        sentences.append(
            f"That evidence is weak: on {most} items or fewer, a modest lead would not show."
        )
    if untested := [name for name in models if name not in whole]:
        sentences.append(f"Not ranked, for want of a usable figure: {listing(untested)}.")
    beaten = {
        name: _beaten_by(models[name], [models[n] for n in whole], evidence)
        for name in whole
        if name != keep
    }
    if losers := [f"{name} (by {winner})" for name, winner in beaten.items() if winner]:
        sentences.append(
            f"Beaten on every count, size and speed included: {listing(losers)}. "
            "That goes by the figures alone, so a small gap could be chance."
        )
    return sentences


def open_questions(columns: Sequence[Column], ranks: Ranks) -> list[str]:
    """For `pick`, whose table has the figures: where no model came first."""
    undecided = [
        _in_words(column, columns)[0]
        for column in columns
        if any(cell["mark"] == "tied" for cell in ranks[column["measure"]].values())
        and column.get("unit") in _SKILLS
    ]
    subjects = listing(list(dict.fromkeys(undecided)))
    return [f"There is no clear winner on {subjects}."] if undecided else []


def _in_words(column: Column, columns: Sequence[Column]) -> tuple[str, str]:
    """Of two quizzes, neither is "the questions", so there the measure's own name stands."""
    unit = column.get("unit", "")
    if unit in _SKILLS and [each.get("unit") for each in columns].count(unit) == 1:
        return _SKILLS[unit]
    return column["measure"], f"is best by {column['measure']}"


def _beaten_by(row: ModelRow, others: Sequence[ModelRow], columns: Sequence[Column]) -> str | None:
    def merits(each: ModelRow) -> list[float]:
        values = ((each["figures"][c["measure"]]["value"] or 0, c["better"]) for c in columns)
        figures = [value if better == "higher" else -value for value, better in values]
        return [-(each["size"] or 0), each["tokens_per_second"] or 0, *figures]

    for other in others:
        pairs = list(zip(merits(other), merits(row), strict=True))
        if (
            all(a >= b for a, b in pairs)
            and any(a > b for a, b in pairs)
            and row["tokens_per_second"]
        ):
            return other["model"]
    return None
