"""One table of many results: a row a model, a column a measure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from offline_eval.comparison.changes import changed_items
from offline_eval.comparison.schema import ChangedItem, Column, CompareSettings, ModelRow, sources
from offline_eval.errors import InputError
from offline_eval.methods.gemba.verdict import judge_figure
from offline_eval.methods.table import METHODS
from offline_eval.methods.verdict import Figure, Measure, grouped, rank
from offline_eval.results.notice import Notice, caveat, warning
from offline_eval.results.result import AnyEvaluation, Evaluation

Comparison = Evaluation[CompareSettings, ModelRow, ChangedItem]


@dataclass
class _Group:
    """Figures that can be compared, by the name of their row."""

    measure: Measure
    conditions: Mapping[str, object]
    origin: str
    figures: dict[str, Figure] = field(default_factory=dict)


def compare(results: Mapping[str, AnyEvaluation], seed: int) -> Comparison:
    """`results` go by the names of their files."""
    judges = {r.settings.model["sha256"] for r in results.values() if r.method == "gemba"}
    rows: dict[str, ModelRow] = {}
    groups: list[_Group] = []
    for origin, result in results.items():
        for figure in _figures(result, len(judges) > 1):
            group = _group_for(figure, origin, groups)
            group.figures[_row_for(figure, origin, result, rows, group)] = figure
    columns: list[Column] = []
    for group in groups:
        name, unit, form, better = group.measure
        alike = [other for other in groups if other.measure == group.measure]
        title = name if len(alike) == 1 else f"{name} #{alike.index(group) + 1}"
        cells = rank(group.figures)
        for subject, cell in cells.items():
            rows[subject]["figures"][title] = cell
        paired = any(cell["shared"] for cell in cells.values())
        columns.append(Column(measure=title, better=better, form=form, paired=paired, unit=unit))
    given = list(results.values())
    changes, sides = changed_items(given)
    settings = CompareSettings(
        sources=sources(given), files=list(results), measures=columns, changes=sides, seed=seed
    )
    notices = _differences(groups, results) + carried_caveats(results)
    return Evaluation("compare", settings, list(rows.values()), changes, notices)


def carried_caveats(results: Mapping[str, AnyEvaluation]) -> list[Notice]:
    """What undermines a result undermines all that is built on it."""
    found = [
        (origin, notice)
        for origin, result in results.items()
        for notice in (*METHODS[result.method].verdict(result).caveats, *result.notices)
        if notice["undermines"]
    ]
    carried = []
    for same in grouped(found, lambda pair: repr(pair[1])).values():
        origins = list(dict.fromkeys(origin for origin, _ in same))
        notice = same[0][1].copy()
        if len(origins) < len(results):
            notice["text"] = f"In $results: {notice['text']}"
            notice["names"] = {**notice["names"], "results": origins}
        carried.append(notice)
    return carried


def differing(first: Mapping[str, object], second: Mapping[str, object]) -> str:
    names = (name for name in {**first, **second} if first.get(name) != second.get(name))
    return ", ".join(dict.fromkeys(name.removesuffix("_hash") for name in names))


def _figures(result: AnyEvaluation, judges_differ: bool) -> Iterable[Figure]:
    """With `judges_differ`, GEMBA's subject is the judge, and not the systems that it scored."""
    figures = METHODS[result.method].figures if result.method in METHODS else None
    if figures is None:
        raise InputError(f"A result of {result.method} holds no figures of models. Leave it out.")
    return [judge_figure(result)] if result.method == "gemba" and judges_differ else figures(result)


def _group_for(figure: Figure, origin: str, groups: list[_Group]) -> _Group:
    for group in groups:
        if (group.measure, group.conditions) == (figure.measure, figure.conditions):
            return group
    groups.append(_Group(figure.measure, figure.conditions, origin))
    return groups[-1]


def _row_for(
    figure: Figure, origin: str, result: AnyEvaluation, rows: dict[str, ModelRow], group: _Group
) -> str:
    """A model's row is found by its hash. A second figure in one column gets a row of its own."""
    facts = {model["name"]: model for model in result.settings.models_run()}.get(figure.subject, {})
    sha256 = facts.get("sha256")
    names = [figure.subject, f"{figure.subject} ({origin})"]
    if sha256:
        names[:0] = [name for name, row in rows.items() if row["sha256"] == sha256]
    elif result.settings.no_text:  # its "system 1" is not another file's
        del names[0]
    free = (
        n for n in names if n not in group.figures and rows.get(n, facts).get("sha256") == sha256
    )
    name = next(free, names[-1])
    if name not in rows:
        rows[name] = {
            "model": name,
            "sha256": sha256,
            "size": facts.get("size"),
            "quantization": facts.get("quantization"),
            "tokens_per_second": None,
            "figures": {},
        }
    # From the first result that has one, since sampling and scoring run at different speeds.
    speed = result.run.get("tokens_per_second", {}).get(sha256)
    rows[name]["tokens_per_second"] = rows[name]["tokens_per_second"] or speed
    return name


def _differences(groups: Sequence[_Group], results: Mapping[str, AnyEvaluation]) -> list[Notice]:
    notices = []
    for name, (first, *others) in grouped(groups, lambda group: group.measure.name).items():
        for other in others:
            text = (
                f"The {name} figures of $results cannot be compared, and stand apart. "
                f"They differ in: {differing(first.conditions, other.conditions)}."
            )
            notices.append(caveat(text, results=list(dict.fromkeys([first.origin, other.origin]))))
    scales = sorted({r.settings.metric for r in results.values() if r.method == "gemba"})
    if len(scales) > 1:
        notices.append(caveat(f"Scores on different scales are not compared: {', '.join(scales)}."))
    if any(group.measure.better == "neither" for group in groups):
        text = "Different judges gave these scores, so they are on different scales."
        notices.append(caveat(text, "To learn which judge is better, use check-judge or meta."))
    if early := [name for name, r in results.items() if r.method == "gemba" and r.settings.stop]:
        text = "The scores of $results are estimates from an early stop, and get no test here."
        notices.append(
            caveat(f"{text} That run's own verdict says what was settled.", results=early)
        )
    engines = [
        r.settings.engine | {"chat": None, "kernel": None}
        for r in results.values()
        if r.settings.engine
    ]
    # The kernel goes with the file and the job, so it can differ only between runs of the same.
    alike = grouped(
        results.values(), lambda r: repr((r.settings.conditions(), r.settings.models_run()))
    )
    if any(
        len({(r.settings.engine or {}).get("kernel") for r in runs}) > 1 for runs in alike.values()
    ):
        notices.append(warning("The runs differ in kernel, which can move figures."))
    if names := max((differing(engines[0], each) for each in engines), key=len, default=""):
        notices.append(warning(f"The runs differ in {names}, which can move figures."))
    return notices
