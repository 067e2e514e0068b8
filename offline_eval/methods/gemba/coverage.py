"""What each system has of the units that the baseline translates."""

from collections import Counter
from collections.abc import Collection, Sequence

from offline_eval.methods.gemba.items import Gemba
from offline_eval.methods.gemba.ranking import system_row
from offline_eval.methods.gemba.schema import Coverage
from offline_eval.values.dataset import Hypothesis


def add_coverage(
    result: Gemba, hypotheses: Sequence[Hypothesis], selected: Collection[int]
) -> None:
    """`hypotheses` are all of them: a sample must not hide a unit that is lost."""
    baseline = result.settings.baseline
    texts = {(h.system, h.segment): h.translation for h in hypotheses if h.facts.state != "missing"}
    scores = {(item["system"], item["segment"]): item["score"] for item in result.items}
    wanted = {segment: text for (system, segment), text in texts.items() if system == baseline}
    unsampled = {each.system for each in hypotheses} - {row["system"] for row in result.summary}
    result.summary += [system_row(name, [], [], result.settings) for name in sorted(unsampled)]
    rivals = [row for row in result.summary if row["system"] != baseline]
    for row in rivals:
        counts: Counter[str] = Counter()
        for segment, original in wanted.items():
            text = texts.get((row["system"], segment))
            cells = (row["system"], segment), (baseline or "", segment)
            if not original:
                counts["both_empty"] += not text
            elif not text:
                counts["missing" if text is None else "empty"] += 1
            elif text != original:
                counts["differing"] += 1
                if all(cell in scores for cell in cells):
                    counts["failed"] += any(scores[cell] is None for cell in cells)
                else:
                    counts["unjudged"] += segment in selected
        row["coverage"] = Coverage(
            missing=counts["missing"],
            empty=counts["empty"],
            both_empty=counts["both_empty"],
            differing=counts["differing"],
            failed=counts["failed"],
            unjudged=counts["unjudged"],
        )
