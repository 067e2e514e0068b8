"""Every view, by the name of its method."""

from offline_eval.methods.verdict import Verdict
from offline_eval.render.layout import Table, View
from offline_eval.render.views import (
    check_judge,
    choice,
    comparison,
    dispersion,
    divergence,
    dry_run,
    fit,
    gemba,
    lint,
    meta,
    pick,
    qa,
    translate,
    triage,
)
from offline_eval.results.result import AnyEvaluation

VIEWS: dict[str, View] = {
    "gemba": gemba.VIEW,
    "check-judge": check_judge.VIEW,
    "lint": lint.VIEW,
    "triage": triage.VIEW,
    "meta": meta.VIEW,
    "fit": fit.VIEW,
    "dispersion": dispersion.VIEW,
    "translate": translate.VIEW,
    "divergence": divergence.VIEW,
    "pick": pick.VIEW,
    "qa": qa.VIEW,
    "grade": qa.VIEW,
    "choice": choice.VIEW,
    "make-choices": choice.SET_VIEW,
    "dry-run": dry_run.VIEW,
    "compare": comparison.COMPARE_VIEW,
    "validate": comparison.VALIDATE_VIEW,
    "report": View(lambda _: "Report", lambda *_: ()),
}


def tables(result: AnyEvaluation, verdict: Verdict) -> list[Table]:
    return [table for table in VIEWS[result.method].tables(result, verdict) if table.rows]
