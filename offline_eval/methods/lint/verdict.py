"""What the checks found in each system."""

from collections.abc import Mapping

from offline_eval.methods.lint.schema import Lint
from offline_eval.methods.verdict import Verdict, grouped
from offline_eval.results.notice import caveat
from offline_eval.text.words import counted, listing


def by_check(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {check}" for check, count in counts.items() if count)


def tally(counts: Mapping[str, int]) -> str:
    """As in "3 findings (2 number, 1 tag)"."""
    return f"{counted(sum(counts.values()), 'finding')} ({by_check(counts)})"


def verdict(result: Lint) -> Verdict:
    systems = grouped(result.summary, lambda row: row["system"])
    counts = {name: {row["check"]: row["count"] for row in rows} for name, rows in systems.items()}
    faulty = sorted(
        (name for name in counts if any(counts[name].values())),
        key=lambda name: -sum(counts[name].values()),
    )
    sentences = [f"{name} has {tally(counts[name])}." for name in faulty]
    if clean := [name for name in counts if name not in faulty]:
        sentences.append(f"No findings in {listing(clean, 30)}.")
    checked = f"Checked {counted(result.settings.segments, 'segment')}."
    limits = caveat('These checks do not see meaning: a lost "not" passes them all.')
    return Verdict([" ".join([*sentences, checked])], [limits])
