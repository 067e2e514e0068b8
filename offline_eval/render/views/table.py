"""Every view, by the name of its method."""

from offline_eval.render.layout import Table, View
from offline_eval.render.views import (
    choice,
    comparison,
    dispersion,
    gemba,
    judges,
    models,
    qa,
    strings,
)
from offline_eval.results.method import gate_sentences
from offline_eval.results.result import AnyResult

VIEWS: dict[str, View] = {
    "gemba": gemba.VIEW,
    "check-judge": judges.CHECK_JUDGE_VIEW,
    "lint": strings.LINT_VIEW,
    "triage": strings.TRIAGE_VIEW,
    "meta": judges.META_VIEW,
    "fit": judges.FIT_VIEW,
    "dispersion": dispersion.VIEW,
    "translate": models.TRANSLATE_VIEW,
    "divergence": models.DIVERGENCE_VIEW,
    "pick": models.PICK_VIEW,
    "qa": qa.VIEW,
    "grade": qa.VIEW,
    "choice": choice.VIEW,
    "make-choices": choice.SET_VIEW,
    "dry-run": models.DRY_RUN_VIEW,
    "compare": comparison.COMPARE_VIEW,
    "validate": comparison.VALIDATE_VIEW,
    "report": View(lambda _: "Report", lambda _: ()),
}


def tables(result: AnyResult) -> list[Table]:
    return [table for table in VIEWS[result.method].tables(result) if table.rows]


def said(result: AnyResult) -> list[str]:
    """What every document starts with."""
    return result.verdict + gate_sentences(result)
