"""Evaluate translations and local language models on your own machine, with no network.

What this module exports is the public API. Everything in its subpackages may change.
"""

import importlib
from typing import TYPE_CHECKING, Any

from offline_eval.errors import InputError, OfflineEvalError, RunError
from offline_eval.version import __version__

if TYPE_CHECKING:
    from offline_eval.api.choice import choice
    from offline_eval.api.comparison import compare, export, report, show, validate
    from offline_eval.api.dispersion import dispersion
    from offline_eval.api.divergence import divergence
    from offline_eval.api.fit import fit
    from offline_eval.api.gemba import check_judge, gemba
    from offline_eval.api.lint import lint
    from offline_eval.api.loaded import load
    from offline_eval.api.make_choices import make_choices
    from offline_eval.api.meta import meta
    from offline_eval.api.pick import pick
    from offline_eval.api.qa import grade, qa
    from offline_eval.api.result import Result
    from offline_eval.api.translate import translate
    from offline_eval.methods.gemba.answers import parse_gemba_answer

__all__ = [
    "InputError",
    "OfflineEvalError",
    "Result",
    "RunError",
    "__version__",
    "check_judge",
    "choice",
    "compare",
    "dispersion",
    "divergence",
    "export",
    "fit",
    "gemba",
    "grade",
    "lint",
    "load",
    "make_choices",
    "meta",
    "parse_gemba_answer",
    "pick",
    "qa",
    "report",
    "show",
    "translate",
    "validate",
]

# Imported on first use, so that --help and the workers start fast.
_HOMES = {
    "Result": "api.result",
    "check_judge": "api.gemba",
    "choice": "api.choice",
    "compare": "api.comparison",
    "dispersion": "api.dispersion",
    "divergence": "api.divergence",
    "export": "api.comparison",
    "fit": "api.fit",
    "gemba": "api.gemba",
    "grade": "api.qa",
    "lint": "api.lint",
    "load": "api.loaded",
    "make_choices": "api.make_choices",
    "meta": "api.meta",
    "parse_gemba_answer": "methods.gemba.answers",
    "pick": "api.pick",
    "qa": "api.qa",
    "report": "api.comparison",
    "show": "api.comparison",
    "translate": "api.translate",
    "validate": "api.comparison",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
