"""The tables for a Result of any method."""

from collections.abc import Callable

from offline_eval.render.choice import choice_sheets, make_choices_sheets
from offline_eval.render.comparison import compare_sheets, validate_sheets
from offline_eval.render.dispersion import dispersion_sheets
from offline_eval.render.dry_run import dry_run_sheets
from offline_eval.render.gemba import check_judge_sheets, gemba_sheets
from offline_eval.render.meta import meta_sheets
from offline_eval.render.qa import qa_sheets
from offline_eval.render.sheet import Sheet
from offline_eval.result import Result

_VIEWS: dict[str, Callable[[Result], list[Sheet]]] = {
    "gemba": gemba_sheets,
    "check-judge": check_judge_sheets,
    "meta": meta_sheets,
    "dispersion": dispersion_sheets,
    "qa": qa_sheets,
    "grade": qa_sheets,
    "choice": choice_sheets,
    "dry-run": dry_run_sheets,
    "compare": compare_sheets,
    "validate": validate_sheets,
    "make-choices": make_choices_sheets,
}


def sheets(result: Result) -> list[Sheet]:
    return _VIEWS[result.method](result)
