"""The verdicts of what works across results, and the table of all that a result can be."""

from typing import Any, cast

from offline_eval.comparison import schema
from offline_eval.comparison.compare import Comparison
from offline_eval.comparison.recommendation import recommend
from offline_eval.comparison.rerun import rerun_sentence
from offline_eval.comparison.validate import Validation
from offline_eval.methods.table import METHODS, Method
from offline_eval.methods.verdict import Cell, Measure, Verdict, conclude, doubts
from offline_eval.results.notice import Notice, caveat, sentence
from offline_eval.results.result import AnyEvaluation, Evaluation
from offline_eval.text.words import counted, number
from offline_eval.values.dataset import TOTAL

_OLDER = "An earlier version made this comparison. Where items differed, its marks could be wrong."
# As stored by earlier releases, and so never reworded.
_OLD_GUESSING = "Not shown to do better than guessing: $models."
_NOTHING = "Nothing was compared: no two figures were taken under the same conditions."
_NO_EVIDENCE = (
    "No model can be recommended: nothing here shows which answers better. The table gives what "
    "each costs. Questions with answers, or a text to translate, would decide."
)


def decide(result: AnyEvaluation) -> Verdict:
    """The method's own verdict, with each warning that undermines it."""
    of_method = ALL_METHODS[result.method].verdict(result)
    caveats = [*of_method.caveats, *(notice for notice in result.notices if notice["undermines"])]
    return Verdict(
        of_method.conclusions,
        list({sentence(each): each for each in caveats}.values()),
        of_method.ranks,
    )


def variant_name(row: schema.Variant) -> str:
    return row["embedding"] + ("" if row["center"] else ", not centred")


def _compared(result: Comparison) -> Verdict:
    measured = _by_measure(result)
    if rerun := result.settings.rerun:
        return Verdict([rerun_sentence(rerun)], measured.caveats, measured.ranks)
    advice = recommend(result.summary, result.settings.measures, measured.ranks)
    return Verdict([*measured.conclusions, *advice], measured.caveats, measured.ranks)


def _picked(result: Evaluation[schema.PickSettings, schema.ModelRow, Any]) -> Verdict:
    measured = _by_measure(cast(Comparison, result))
    columns = result.settings.measures
    ranks = dict(measured.ranks)
    # Dispersion does not decide, so it names no best model that the decision could contradict.
    dispersions = [column["measure"] for column in columns if column.get("unit") == "response"]
    for name in dispersions:
        ranks[name] = {model: {**cell, "mark": None} for model, cell in ranks[name].items()}
    sentences = recommend(result.summary, columns, ranks) or [_NO_EVIDENCE]
    sentences += dict.fromkeys(text for cells in ranks.values() for text in doubts(cells, "item"))
    if judge := result.settings.judge:
        sentences.append(f"The judge was {judge['name']}.")
    return Verdict(sentences, measured.caveats, ranks)


def _by_measure(result: Comparison) -> Verdict:
    conclusions = []
    reservations = []
    ranks = {}
    for column in result.settings.measures:
        title = column["measure"]
        cells = {r["model"]: r["figures"][title] for r in result.summary if title in r["figures"]}
        ranks[title] = _without_starred_ties(cells)
        if "span" not in column and title.startswith("choice accuracy"):
            ranks[title] = _with_chance(ranks[title], result.notices)
        if len(cells) > 1 and column["better"] != "neither":
            measure = Measure(title, column.get("unit", "item"), column["form"], column["better"])
            lead, *rest = conclude(ranks[title], measure, f"by {title}")
            conclusions.append(lead)
            reservations += rest
    older = any(c["mark"] == "best" and "n" not in c for r in ranks.values() for c in r.values())
    sentences = list(dict.fromkeys(conclusions + reservations)) or [_NOTHING]
    return Verdict(sentences, [caveat(_OLDER, "Run compare again.")] if older else [], ranks)


def _without_starred_ties(cells: dict[str, Cell]) -> dict[str, Cell]:
    """Comparisons of the first release mark the highest figure as the best, even in a tie."""
    if all(cell["mark"] != "tied" for cell in cells.values()):
        return cells
    return {n: {**c, "mark": "tied"} if c["mark"] == "best" else c for n, c in cells.items()}


def _with_chance(cells: dict[str, Cell], notices: list[Notice]) -> dict[str, Cell]:
    """Comparisons of the first two releases say only in a warning who may be guessing."""
    about = (each["names"]["models"] for each in notices if each["text"].endswith(_OLD_GUESSING))
    guessing = {model for models in about for model in models}
    return {name: {**cell, "beats_chance": name not in guessing} for name, cell in cells.items()}


def _validated(result: Validation) -> Verdict:
    sentences = []
    totals = [row for row in result.summary if row["topic"] == TOTAL]
    for row in totals:
        low, high = row["spearman_ci"] or (-1, 1)
        picks = row["picks"]["0"]
        if high < 0:
            goes = "goes with"
        elif low > 0:
            goes = "goes against"
        else:
            goes = "is not shown to go with"
        sentences.append(
            f"By {variant_name(row)}, lower dispersion {goes} higher accuracy among these "
            f"{row['n_models']} models, on {counted(row['topics'], 'topic')} (mean Spearman "
            f"{number(row['spearman'])}). It picks the better of two in {picks['rate']:.0%} of "
            f"cases, and a coin in {picks['coin']:.0%}."
        )
        if sized := row.get("any_size"):
            short = "" if sized["by_count"] > sized["by_size"] else ", so dispersion does no better"
            sentences[-1] += f" Taking the larger file is right in {sized['by_size']:.0%}{short}."
    return Verdict(sentences)


def _reported(result: Evaluation[schema.ReportSettings, schema.Finding, Any]) -> Verdict:
    return Verdict([row["finding"] for row in result.summary if row["finding"]])


ALL_METHODS = METHODS | {
    "compare": Method(schema.CompareSettings, (schema.ModelRow, schema.ChangedItem), _compared),
    "pick": Method(schema.PickSettings, (schema.ModelRow, None), _picked),
    "validate": Method(schema.ValidateSettings, (schema.CorrelationRow, schema.Point), _validated),
    "report": Method(schema.ReportSettings, (schema.Finding, None), _reported),
}
