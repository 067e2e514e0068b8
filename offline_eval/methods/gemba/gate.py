"""Whether every system is shown to be no worse than the baseline. If it cannot tell, it fails."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from offline_eval.methods.gemba.ranking import baseline_tests, system_row
from offline_eval.methods.gemba.result import Coverage, Gemba, SystemRow
from offline_eval.results.losses import loss_fault
from offline_eval.results.method import Grounds
from offline_eval.results.notice import caveat, warning
from offline_eval.stats.paired import Test
from offline_eval.text.words import counted, listing
from offline_eval.values.translations import Hypothesis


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
    if not any(row["coverage"]["failed"] + row["coverage"]["unjudged"] for row in rivals):
        # Texts that equal the baseline's need no judge, so the evidence is whole without them.
        for each in result.notices:
            if each["kind"] == "unjudged":
                each["kind"] = "caveat"


def gate(result: Gemba) -> Grounds:
    settings = result.settings
    baseline = settings.baseline or ""
    rivals = [row for row in result.summary if row["system"] != baseline]
    rivals.sort(key=lambda row: row["system"])
    tests = baseline_tests(result.items, baseline)
    against = []
    if settings.head_learned is False:
        against.append(
            caveat("The head learned nothing from its ratings, so its scores show nothing.")
        )
    for row in rivals:
        if faults := list(_faults(row, tests.get(row["system"]), len(tests), result)):
            against.append(
                caveat(f"$system {listing(faults)}.", system=row["system"], baseline=baseline)
            )
    loss = f"a loss of more than {settings.allowance.margin:g}"
    why = f"{loss} against $baseline is ruled out for $systems"
    if blank := max(row["coverage"]["both_empty"] for row in rivals):
        why += f", ignoring {counted(blank, 'unit')} that both leave empty"
    names = [row["system"] for row in rivals]
    in_favour = warning(f"With every unit accounted for, {why}.", systems=names, baseline=baseline)
    return Grounds(against, in_favour)


def _faults(row: SystemRow, test: Test | None, rivals: int, result: Gemba) -> Iterator[str]:
    settings = result.settings
    coverage = row["coverage"]
    yield from _gaps_in_evidence(coverage)
    if not coverage["differing"]:  # the same texts need no judge
        return
    if settings.stop:
        word = result.cells[row["system"]]["finding"]
        if word in ("behind", "open"):
            yield "is behind $baseline" if word == "behind" else "was not settled"
        return
    if coverage["unjudged"]:
        yield f"has {counted(coverage['unjudged'], 'changed unit')} that time ran out for"
    if test is None or test.gaps is None:
        yield "shares no scored unit with $baseline"
    elif fault := loss_fault(test, row.get("difference_ci"), rivals, settings.allowance):
        yield fault


def _gaps_in_evidence(coverage: Coverage) -> Iterator[str]:
    if coverage["missing"]:
        yield f"lacks {counted(coverage['missing'], 'unit')}"
    if coverage["empty"]:
        yield f"leaves {counted(coverage['empty'], 'unit')} empty"
    if coverage["failed"]:
        yield f"has {counted(coverage['failed'], 'unit')} that could not be judged"
