"""Which model to keep: the best on the evidence or, where no loss could matter, the smallest."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from offline_eval.comparison.grouping import MARGIN
from offline_eval.comparison.schema import Column, ModelRow
from offline_eval.methods.verdict import Cell, amount, extent
from offline_eval.text.words import counted, file_size, listing

Ranks = Mapping[str, Mapping[str, Cell]]
# By what a measure counts: its subject, and what its leader does.
_SKILLS = {
    "question": ("on the questions", "answers the questions best"),
    "segment": ("on the translations", "translates best"),
}


class _Evidence(NamedTuple):
    """A measure of skill on which models were tested against each other, item by item."""

    column: Column
    cells: Mapping[str, Cell]
    subject: str
    feat: str

    @property
    def margin(self) -> float:
        return MARGIN * self.column.get("span", 1 if "%" in self.column["form"] else 100)

    def leader(self, *apart_from: str) -> str:
        names = (name for name in sorted(self.cells) if name not in apart_from)
        return max(names, key=lambda name: (self.cells[name]["mark"] != "worse", self.value(name)))

    def value(self, name: str) -> float:
        return self.cells[name]["value"] or 0

    def beats_chance(self, name: str) -> bool:
        return self.cells[name].get("beats_chance", True)

    def clears(self, name: str) -> bool:
        """Whether a loss that matters is ruled out."""
        cell = self.cells[name]
        return cell["mark"] == "best" or cell.get("most_behind", float("inf")) <= self.margin


def recommend(rows: Sequence[ModelRow], columns: Sequence[Column], ranks: Ranks) -> list[str]:
    """The decision comes first. Nothing, where no model's file was tested against another."""
    models = {row["model"]: row for row in rows if row["size"]}
    tested = _evidence(columns, ranks, models)
    whole = [name for name in models if all(name in each.cells for each in tested)]
    if not tested or not whole:
        return []
    evidence = [each for each in tested if any(map(each.beats_chance, each.cells))]
    if not evidence:
        where = listing([each.subject for each in tested])
        return [f"No model can be recommended: none is shown to do better than guessing {where}."]
    # Those that are never found worse, with any other system that is not.
    others = [name for each in evidence for name in each.cells if name not in models]
    standing = [
        name
        for name in dict.fromkeys(whole + others)
        if all(each.cells[name]["mark"] != "worse" for each in evidence if name in each.cells)
    ]
    contenders = [models[name] for name in standing if name in models]
    contenders.sort(key=lambda row: (row["size"], -evidence[0].value(row["model"]), row["model"]))
    if contenders:
        sentences = _decide(contenders[0], standing, evidence)
    else:
        sentences = _none(evidence, models)
    if unranked := [name for name in models if name not in whole]:
        sentences.append(f"Not ranked, for want of a usable figure: {listing(unranked)}.")
    out = [models[name] for name in whole if name not in standing]
    return sentences + _beaten(out, [models[name] for name in whole], columns, ranks)


def _evidence(
    columns: Sequence[Column], ranks: Ranks, models: Mapping[str, ModelRow]
) -> list[_Evidence]:
    """Dispersion is none: see docs/dispersion.md. Nor is the drift of a quantization."""
    tested = []
    for column in columns:
        if column["better"] != "higher" or not column["paired"]:
            continue
        cells = {name: cell for name, cell in ranks[column["measure"]].items() if cell["mark"]}
        if len(cells) > 1 and cells.keys() & models:
            tested.append((column, cells))
    units = [column.get("unit", "") for column, _ in tested]
    evidence = []
    for (column, cells), unit in zip(tested, units, strict=True):
        # Of two quizzes, neither is "the questions", so there the measure's own name stands.
        by_name = f"by {column['measure']}", f"is best by {column['measure']}"
        words = _SKILLS.get(unit, by_name) if units.count(unit) == 1 else by_name
        evidence.append(_Evidence(column, cells, *words))
    return evidence


def _decide(smallest: ModelRow, standing: list[str], evidence: list[_Evidence]) -> list[str]:
    name = smallest["model"]
    rivals = [each for each in standing if each != name]
    for each in evidence:
        if not each.beats_chance(name) or (each.cells.keys() & rivals and not each.clears(name)):
            return _undecided(name, each)
    keep = f"Keep {name} ({file_size(smallest['size'] or 0)})."
    if rivals:
        loss = f"A loss of more than {100 * MARGIN:g} points against {listing(rivals)}"
        return [f"{keep} {loss} is ruled out, so the smaller file wins."]
    won = [each.feat for each in evidence if each.cells[name]["mark"] == "best"]
    reason = f"It {listing(won)}." if won else "Each other model is worse at something."
    level = [each.subject for each in evidence if each.cells[name]["mark"] == "tied"]
    return [f"{keep} {reason}"] + [f"There is no clear winner {where}." for where in level]


def _undecided(smallest: str, evidence: _Evidence) -> list[str]:
    leader = evidence.leader()
    other = smallest if leader != smallest else evidence.leader(smallest)
    lead = evidence.value(leader) - evidence.value(other)
    unit = evidence.column.get("unit", "item")
    size = extent({name: evidence.cells[name] for name in (leader, other)}, unit)
    form = evidence.column["form"]
    if lead > 0:
        gap = f"{leader} leads {other} by {amount(lead, form)} {evidence.subject}"
        text = f"Undecided: {gap}, but with {size} that could be chance."
    else:
        gap = f"{leader} and {other} are level {evidence.subject}"
        text = f"Undecided: {gap}, but {size} cannot rule out a gap that matters."
    if more := evidence.cells[smallest].get("to_settle"):
        text += f" About {counted(more, f'more {unit}')} would settle it."
    return [text]


def _none(evidence: list[_Evidence], models: Mapping[str, ModelRow]) -> list[str]:
    for each in evidence:
        if all(each.cells[name]["mark"] == "worse" for name in each.cells if name in models):
            return [f"No local model is recommended: {each.leader()} does better {each.subject}."]
    leads = [f"{each.leader()} leads {each.subject}" for each in evidence]
    return [f"Undecided: each model is worse at something. {listing(leads)}."]


def _beaten(
    out: Sequence[ModelRow], all_rows: Sequence[ModelRow], columns: Sequence[Column], ranks: Ranks
) -> list[str]:
    losers = []
    timed = [row for row in out if row["tokens_per_second"]]
    for row in timed:
        standings = [cells[row["model"]] for cells in ranks.values() if row["model"] in cells]
        leads = any(cell["mark"] == "best" for cell in standings)
        winners = [other["model"] for other in all_rows if _dominates(other, row, columns)]
        if winners and not leads:
            losers.append(f"{row['model']} (by {winners[0]})")
    if not losers:
        return []
    return [
        f"Beaten on every count, size and speed included: {listing(losers)}. "
        "That goes by the figures alone, so a small gap could be chance."
    ]


def _dominates(first: ModelRow, second: ModelRow, columns: Sequence[Column]) -> bool:
    leads = [
        (second["size"] or 0) - (first["size"] or 0),
        (first["tokens_per_second"] or 0) - (second["tokens_per_second"] or 0),
    ]
    for column in columns:
        one = first["figures"].get(column["measure"])
        other = second["figures"].get(column["measure"])
        if one and other:
            sign = -1 if column["better"] == "lower" else 1
            leads.append(sign * ((one["value"] or 0) - (other["value"] or 0)))
    return min(leads) >= 0 and max(leads) > 0
