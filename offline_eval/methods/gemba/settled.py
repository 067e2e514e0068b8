"""The verdict of a run with `until`: what was settled, and what is still open."""

import itertools

from offline_eval.methods.gemba.result import Gemba, SystemRow
from offline_eval.text.words import counted, listing, number


def findings(result: Gemba) -> dict[str, str]:
    """A word for each system. A lead within the tolerance is no win."""
    settings = result.settings
    first, *rest = result.summary
    assert settings.stop and settings.tolerance is not None
    unsettled = {name for pair in settings.stop["open"] for name in pair}
    found = {}
    for row in result.summary:
        lead = row.get("difference")
        if row["system"] == settings.baseline:
            word = "baseline"
        elif row["system"] in unsettled or lead is None:
            word = "open"
        elif row is first and not settings.baseline:
            close = any(-other.get("difference", 0) <= settings.tolerance for other in rest)
            word = "level" if close else "leads"
        elif abs(lead) <= settings.tolerance:
            word = "level"
        else:
            word = "ahead" if lead > 0 else "behind"
        found[row["system"]] = word
    return found


def conclusions(result: Gemba) -> list[str]:
    settings = result.settings
    stop = settings.stop
    assert stop
    found = {system: cell["finding"] for system, cell in result.cells.items()}
    margin = f"{settings.tolerance:g} point{'' if settings.tolerance == 1 else 's'}"
    cost = f"{stop['judged']:,} of {counted(stop['possible'], 'judgement')}"
    if unscored := [row["system"] for row in result.summary if row["score"] is None]:
        return [f"Nothing was settled: the judge gave no score to {listing(unscored)}."]
    if stop["open"]:
        pairs = listing([" against ".join(pair) for pair in stop["open"]])
        timed_out = stop.get("timed_out", True)
        cause = f"time ran out after {cost}" if timed_out else "too many judgements failed"
        sentences = [f"Not settled: {cause}. Still open: {pairs}."]
        if done := [name for name, word in found.items() if word not in ("open", "baseline")]:
            sentences.append(
                f"Settled to within {margin}, at 95% confidence: the place of {listing(done)}."
            )
        return sentences
    promise = (
        "At 95% confidence, having this judge score every segment would not reverse that by "
        f"more than {margin}."
    )
    return [f"{_answer(result, found, margin)} {promise}", f"That took {cost}."]


def _ranking(result: Gemba, margin: str) -> str:
    order = result.summary[0]["system"]
    for above, below in itertools.pairwise(result.summary):
        lead = above.get("difference", 0) - below.get("difference", 0)
        order += f" {'>' if lead > result.settings.allowed_loss else '='} {below['system']}"
    key = f", where = means level to within {margin}" if " = " in order else ""
    return f"The ranking is {order}{key}."


def _answer(result: Gemba, found: dict[str, str], margin: str) -> str:
    settings = result.settings
    names = list(found)
    if settings.until == "ranking":
        return _ranking(result, margin)
    if settings.until == "best":
        if close := [name for name in names if found[name] == "level"]:
            return f"No system is ahead of {names[0]}, though {listing(close)} lie within {margin}."
        lead = -result.summary[1].get("difference", 0)
        return f"{names[0]} leads, by about {number(lead)} over the next, {names[1]}."
    rivals = [row for row in result.summary if row["system"] != settings.baseline]
    return " ".join(_standing(row, found[row["system"]], settings.baseline) for row in rivals)


def _standing(row: SystemRow, word: str, baseline: str | None) -> str:
    lead = row.get("difference", 0)
    side = "ahead of" if lead > 0 else "behind"
    by = f", by about {number(abs(lead))}"
    if lead == 0:
        side = "equal to"
        by = ""
    if word == "level":
        return f"{row['system']} is level with {baseline}: {side} it{by}."
    return f"{row['system']} is {side} {baseline}{by}."
