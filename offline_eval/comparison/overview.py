"""What a report of several results starts with."""

import contextlib

from offline_eval.comparison import compare as comparing
from offline_eval.comparison import validate as validating
from offline_eval.comparison.verdict import ALL_METHODS
from offline_eval.errors import InputError
from offline_eval.results.result import AnyEvaluation


def overviews_of(named: dict[str, AnyEvaluation]) -> list[AnyEvaluation]:
    """What the results allow across their borders, unless the user has brought it."""
    methods = {result.method for result in named.values()}
    primary = {name: each for name, each in named.items() if ALL_METHODS[each.method].figures}
    overviews: list[AnyEvaluation] = []
    if len(primary) > 1 and "compare" not in methods:
        compared = comparing.compare(primary, seed=0)
        if any(cell["mark"] for row in compared.summary for cell in row["figures"].values()):
            overviews.append(compared)
    if "validate" not in methods:
        with contextlib.suppress(InputError):  # no dispersion with an accuracy on its topic
            usable = {
                n: each for n, each in named.items() if each.method in validating.METHODS_USED
            }
            overviews.append(validating.validate(usable))
    return overviews
