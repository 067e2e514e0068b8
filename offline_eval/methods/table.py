"""Every method, by the name that its results carry."""

from offline_eval.methods import dry_run
from offline_eval.methods.check_judge import evaluate as check_judge
from offline_eval.methods.choice import verdict as choice
from offline_eval.methods.dispersion import verdict as dispersion
from offline_eval.methods.divergence import evaluate as divergence
from offline_eval.methods.fit import verdict as fit
from offline_eval.methods.gemba import verdict as gemba
from offline_eval.methods.lint import evaluate as lint
from offline_eval.methods.make_choices import result as make_choices
from offline_eval.methods.meta import verdict as meta
from offline_eval.methods.pick import decision as pick
from offline_eval.methods.qa import verdict as qa
from offline_eval.methods.translate import verdict as translate
from offline_eval.methods.triage import verdict as triage

EVALUATIONS = {
    "gemba": gemba.METHOD,
    "check-judge": check_judge.METHOD,
    "lint": lint.METHOD,
    "triage": triage.METHOD,
    "meta": meta.METHOD,
    "fit": fit.METHOD,
    "dispersion": dispersion.METHOD,
    "translate": translate.METHOD,
    "divergence": divergence.METHOD,
    "qa": qa.METHOD,
    "grade": qa.METHOD,
    "choice": choice.METHOD,
    "make-choices": make_choices.METHOD,
    "pick": pick.METHOD,
    "dry-run": dry_run.METHOD,
}
