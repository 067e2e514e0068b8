"""What the checks found in each system."""

from collections.abc import Mapping

from offline_eval.methods.lint.schema import Lint
from offline_eval.methods.verdict import Verdict, grouped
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
    segments = counted(result.settings.segments, "segment")
    if faulty:
        found = [f"{name} has {tally(counts[name])}" for name in faulty]
        sentences = [f"In {segments}, {listing(found, 5)}."]
    else:
        # Here a reader could take silence for a right translation.
        sentences = [f"No findings in {segments}. These checks do not look at meaning."]
    if faulty and (clean := [name for name in counts if name not in faulty]):
        sentences.append(f"No findings in {listing(clean)}.")
    if result.settings.accepted:
        sentences.append(
            f"That leaves out {counted(result.settings.accepted, 'accepted finding')}."
        )
    return Verdict([" ".join(sentences)])
