"""All that a result can be."""

from offline_eval.comparison import compare, correlation, report
from offline_eval.methods.table import EVALUATIONS

METHODS = EVALUATIONS | {
    "compare": compare.METHOD,
    "validate": correlation.METHOD,
    "report": report.METHOD,
}
