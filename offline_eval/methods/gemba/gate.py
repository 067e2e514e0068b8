"""Whether every system is shown to be no worse than the baseline. If it cannot tell, it fails."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from offline_eval.methods.gemba.items import Gemba
from offline_eval.methods.gemba.ranking import baseline_tests
from offline_eval.methods.gemba.schema import Coverage, SystemRow
from offline_eval.methods.gemba.stopping.verdict import findings
from offline_eval.stats.intervals import ALPHA
from offline_eval.stats.paired import Test, could_reject, finding, sign_flip_p
from offline_eval.text.words import counted, listing, number


class Gate(NamedTuple):
    passes: bool
    why: str


def gate(result: Gemba) -> Gate:
    settings = result.settings
    if settings.head_learned is False:
        return Gate(False, "The head learned nothing from its ratings, so its scores show nothing.")
    rivals = [row for row in result.summary if row["system"] != settings.baseline]
    tests = baseline_tests(result.items, settings.baseline)
    reasons = []
    for row in rivals:
        if faults := list(_faults(row, tests.get(row["system"]), len(tests), result)):
            reasons.append(f"{row['system']} {listing(faults)}")
    if reasons:
        return Gate(False, "; ".join(sorted(reasons)) + ".")
    names = listing(sorted(row["system"] for row in rivals))
    if settings.strict:
        why = (
            f"a loss of more than {settings.allowed_loss:g} against {settings.baseline} is ruled "
            f"out for {names}"
        )
    else:
        why = f"no loss against {settings.baseline} was found in {names}"
    if blank := max(row["coverage"]["both_empty"] for row in rivals):
        why += f", ignoring {counted(blank, 'unit')} that both leave empty"
    return Gate(True, f"With every unit accounted for, {why}.")


def _faults(row: SystemRow, test: Test | None, rivals: int, result: Gemba) -> Iterator[str]:
    settings = result.settings
    coverage = row["coverage"]
    yield from _gaps_in_evidence(coverage)
    if not coverage["differing"]:  # the same texts need no judge
        return
    if settings.stop:
        word = findings(result)[row["system"]]
        if word in ("behind", "open"):
            yield f"is behind {settings.baseline}" if word == "behind" else "was not settled"
        return
    if coverage["unjudged"]:
        yield f"has {counted(coverage['unjudged'], 'changed unit')} that time ran out for"
    if test is None or test.gaps is None:
        yield f"shares no scored unit with {settings.baseline}"
    elif finding(test) == "worse":
        yield f"is worse than {settings.baseline}, by {number(-test.difference)}"
    elif settings.strict and not _rules_out_loss(row, test.gaps, settings.allowed_loss, rivals):
        yield (
            f"may be worse than {settings.baseline} by more than the tolerance of "
            f"{settings.allowed_loss:g}"
        )
    elif test.difference < -settings.allowed_loss and not could_reject(test.gaps, rivals):
        yield f"scores {number(-test.difference)} lower, with too few changed units to test that"


def _gaps_in_evidence(coverage: Coverage) -> Iterator[str]:
    if coverage["missing"]:
        yield f"lacks {counted(coverage['missing'], 'unit')}"
    if coverage["empty"]:
        yield f"leaves {counted(coverage['empty'], 'unit')} empty"
    if coverage["failed"]:
        yield f"has {counted(coverage['failed'], 'unit')} that could not be judged"


def _rules_out_loss(row: SystemRow, gaps: np.ndarray, tolerance: float, rivals: int) -> bool:
    if bounds := row.get("difference_ci"):
        return bounds[0] >= -tolerance
    # Gaps that do not vary give no interval, and there must be enough of them.
    return gaps.min() >= -tolerance and sign_flip_p(np.ones(len(gaps))) * rivals < ALPHA
