"""How much goes to review, what is likely to be missed, and whether the gate passes."""

import math
from collections.abc import Sequence

from offline_eval.methods.triage.result import (
    Calibration,
    FileRow,
    StringItem,
    Triage,
    TriageSettings,
)
from offline_eval.methods.triage.thresholds import fewest_wrong
from offline_eval.results.method import Grounds, Method
from offline_eval.results.notice import caveat, warning
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import counted, listing


def conclusions(result: Triage) -> list[str]:
    workload = _workload(result.summary)
    if accepted := result.settings.accepted:
        workload += f" That leaves out {counted(accepted, 'accepted finding')}."
    return [workload, _risk(result)]


def gate(result: Triage) -> Grounds:
    strings = counted(len(result.items), "string")
    against = []
    if doubted := sum(row["review"] for row in result.summary):
        against.append(caveat(f"A person must read {doubted:,} of {strings}.", count=doubted))
    return Grounds(against, warning(f"None of {strings} is in doubt."))


def queue(result: Triage) -> list[StringItem]:
    """Worst first: what the checks found, then by the judge's score, then what ships."""

    def urgency(item: StringItem) -> tuple[bool, bool, float]:
        score = math.inf if item["score"] is None else item["score"]
        return item["decision"] == "ship", not item["findings"], score

    return sorted(result.items, key=urgency)


def reason(item: StringItem, leave_out: str = "") -> str:
    """Why a string goes to review, with the marked words."""
    findings = [each for each in item["findings"] if each["check"] != leave_out]
    parts = [f"{each['check']}: {each['detail'] or 'found'}" for each in findings]
    text = item["translation"] or ""
    marked = [f'"{text[span["start"] : span["end"]]}"' for span in item["spans"] if text]
    if item["doubted"]:
        needed = "" if item["threshold"] is None else f", and it must beat {item['threshold']:.2f}"
        parts.append(f"the judge doubts it (score {item['score']:.2f}{needed})")
    if marked:
        parts.append(f"look at {listing(marked, 5)}")
    return "; ".join(parts)


def _workload(rows: Sequence[FileRow]) -> str:
    total = counted(sum(row["n"] for row in rows), "string")
    doubted = sum(row["review"] for row in rows)
    if not doubted:
        return f"Nothing needs review in {total}."
    by_pair = grouped(rows, lambda row: row["languages"] or "no stated language")
    busiest = sorted(by_pair, key=lambda pair: -sum(row["review"] for row in by_pair[pair]))
    sentence = f"A person should read {doubted:,} of {total} ({_words(rows)})"
    if len(by_pair) == 1:
        return f"{sentence}."
    parts = [
        f"{count:,} in {pair} ({_words(by_pair[pair])})"
        for pair in busiest
        if (count := sum(row["review"] for row in by_pair[pair]))
    ]
    return f"{sentence}: {listing(parts, 5)}."


def _words(rows: Sequence[FileRow]) -> str:
    return counted(sum(row["review_words"] for row in rows), "word")


def _risk(result: Triage) -> str:
    miss_rate = result.settings.miss_rate
    calibration = result.settings.calibration
    if miss_rate is None:
        return "Only the checks ran, so meaning was not looked at."
    if calibration is None:
        return f"The threshold is set so that about {miss_rate:.0%} of major errors ship unread."
    if calibration["major_errors"] < fewest_wrong(miss_rate):
        return _too_few(calibration, miss_rate)
    side = "higher" if "lower-is-better" in result.settings.options else "lower"
    return (
        f"On average at most {miss_rate:.0%} of the strings with a major error ship unread, if "
        f"they are like the {calibration['major_errors']:,} in your ratings "
        f"(those rated {calibration['major_rating']:g} or {side}, or marked as major)."
    )


def _too_few(calibration: Calibration, miss_rate: float) -> str:
    found = calibration["major_errors"]
    needed = fewest_wrong(miss_rate)
    # With none found, as if the next one were.
    more = math.ceil((needed - found) * calibration["ratings"] / max(found, 1))
    return (
        f"The judge lets nothing ship: your ratings hold {counted(found, 'major error')}, and a "
        f"miss rate of {miss_rate:.0%} needs {needed}. "
        f"Rate {'about' if found else 'at least'} {more:,} more strings."
    )


METHOD = Method(TriageSettings, (FileRow, StringItem), conclusions, gate=gate)
