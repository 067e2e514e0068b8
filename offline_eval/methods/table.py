"""Every method, by the name that its results carry."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from offline_eval.methods import dry_run
from offline_eval.methods.check_judge import verdict as check_judge
from offline_eval.methods.check_judge.schema import DamageItem
from offline_eval.methods.choice import summary as choice_summary
from offline_eval.methods.choice import verdict as choice
from offline_eval.methods.choice.schema import AccuracyRow, ChoiceItem, SetItem, SetRow
from offline_eval.methods.choice.settings import ChoiceSettings, SetSettings
from offline_eval.methods.dispersion import verdict as dispersion
from offline_eval.methods.dispersion.schema import CountRow, ResponseItem
from offline_eval.methods.dispersion.settings import DispersionSettings
from offline_eval.methods.divergence import verdict as divergence
from offline_eval.methods.divergence.schema import DivergenceRow, DivergenceSettings, PassageItem
from offline_eval.methods.fit import verdict as fit
from offline_eval.methods.fit.settings import FitSettings
from offline_eval.methods.gemba import items as gemba_items
from offline_eval.methods.gemba import verdict as gemba
from offline_eval.methods.gemba.schema import GembaItem, SystemRow
from offline_eval.methods.gemba.settings import GembaSettings, JudgeSettings
from offline_eval.methods.lint import verdict as lint
from offline_eval.methods.lint.schema import FindingItem, LintRow, LintSettings
from offline_eval.methods.meta import verdict as meta
from offline_eval.methods.meta.schema import MetricRow, SegmentItem
from offline_eval.methods.meta.settings import MetaSettings
from offline_eval.methods.qa import summary as qa_summary
from offline_eval.methods.qa import verdict as qa
from offline_eval.methods.qa.schema import QaItem, RatesRow
from offline_eval.methods.qa.settings import QaSettings
from offline_eval.methods.translate import verdict as translate
from offline_eval.methods.translate.schema import TranslateSettings, TranslationItem, TranslatorRow
from offline_eval.methods.triage import verdict as triage
from offline_eval.methods.triage.schema import FileRow, StringItem, TriageSettings
from offline_eval.methods.verdict import Figure, Outcome, Verdict
from offline_eval.results.result import Cost, Detection, Settings


class Method(NamedTuple):
    settings: type[Settings]
    # The types of a row of the summary, and of an item.
    rows: tuple[Any, Any]
    verdict: Callable[[Any], Verdict]
    # What `compare` takes from a result.
    figures: Callable[[Any], Iterable[Figure]] | None = None
    outcomes: Callable[[Any], Iterable[Outcome]] | None = None
    # The summary that the items give, where a result states another.
    recount: Callable[[Any], list[Any] | None] | None = None


_QA = Method(
    QaSettings, (RatesRow, QaItem), qa.verdict, qa.figures, qa.outcomes, qa_summary.recount
)
METHODS = {
    "gemba": Method(
        GembaSettings,
        (SystemRow, GembaItem),
        gemba.verdict,
        gemba.figures,
        gemba.outcomes,
        gemba_items.recount,
    ),
    "check-judge": Method(
        JudgeSettings,
        (Detection, DamageItem),
        check_judge.verdict,
        check_judge.figures,
        check_judge.outcomes,
    ),
    "lint": Method(LintSettings, (LintRow, FindingItem), lint.verdict),
    "triage": Method(TriageSettings, (FileRow, StringItem), triage.verdict),
    "meta": Method(MetaSettings, (MetricRow, SegmentItem), meta.verdict, meta.figures),
    "fit": Method(FitSettings, (MetricRow, SegmentItem), fit.verdict),
    "dispersion": Method(
        DispersionSettings, (CountRow, ResponseItem), dispersion.verdict, dispersion.figures
    ),
    "translate": Method(
        TranslateSettings, (TranslatorRow, TranslationItem), translate.verdict, translate.figures
    ),
    "divergence": Method(
        DivergenceSettings, (DivergenceRow, PassageItem), divergence.verdict, divergence.figures
    ),
    "qa": _QA,
    "grade": _QA,
    "choice": Method(
        ChoiceSettings,
        (AccuracyRow, ChoiceItem),
        choice.verdict,
        choice.figures,
        choice.outcomes,
        choice_summary.recount,
    ),
    "make-choices": Method(SetSettings, (SetRow, SetItem), choice.set_verdict),
    "dry-run": Method(dry_run.DryRunSettings, (Cost, None), dry_run.verdict),
}
