"""Faults in the input that would pass for bad translations."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from offline_eval.errors import InputError
from offline_eval.results.notice import Kind, Notice, quoting
from offline_eval.text.words import listing
from offline_eval.values.translations import Hypothesis

_NO_SOURCE = "The source is empty"
_OFFSETS = (1, -1, 2, -2, 3, -3)
_PEERS = 2
# A line's evidence lies between -1 and 1, less this. A shift needs a run that adds up to enough.
_DOUBT = 0.2
_ENOUGH = 2.5

# How unlike the lines of two files are, line by line, from 0 to 1.
Distance = Callable[[Sequence[str], Sequence[str]], np.ndarray]


def input_notices(hypotheses: Sequence[Hypothesis]) -> list[Notice]:
    faults: dict[str, set[int]] = defaultdict(set)
    for each in hypotheses:
        if not each.source:
            faults[_NO_SOURCE].add(each.segment)
        if "CANARY GUID" in each.source.upper():
            faults["A test set's canary, which is no sentence, is scored"].add(each.segment)
        if each.reference == "":
            faults["The reference is empty"].add(each.segment)
        if not each.translation:
            faults[f"{each.system} has an empty translation"].add(each.segment)
        elif _is_copy(each):
            faults[f"{each.system} has an untranslated copy of the source"].add(each.segment)
    names = {each.segment: each.identifier or each.segment for each in hypotheses}
    notices = []
    for fault, segments in faults.items():
        named = listing([names[number] for number in sorted(segments)])
        kind: Kind = "unclear" if fault == _NO_SOURCE else "note"
        noun = "segment" if len(segments) == 1 else "segments"
        notices.append(quoting(kind, None, f"{fault} in {noun} {named}.", count=len(segments)))
    return notices


def _is_copy(hypothesis: Hypothesis) -> bool:
    # A number, or a name that the reference keeps too, is right as it stands.
    source = hypothesis.source.casefold()
    return (
        hypothesis.translation.casefold() == source
        and any(map(str.isalpha, source))
        and (hypothesis.reference or "").casefold() != source
    )


def check_aligned(hypotheses: Sequence[Hypothesis], insisted: bool) -> None:
    """A system whose lines are shifted scores badly, and hands the win to another."""
    if insisted:
        return
    files: dict[str, dict[int, str]] = defaultdict(dict)
    for each in hypotheses:
        if each.reference is not None:
            files["The reference"][each.segment] = each.reference
        if each.system:  # a segment that is still to be translated has none
            files[each.system][each.segment] = each.translation
    if not files:
        return
    segments = sorted(set.intersection(*map(set, files.values())))
    source_of = {each.segment: each.source for each in hypotheses}
    source = [source_of[segment] for segment in segments]
    targets = {name: [lines[segment] for segment in segments] for name, lines in files.items()}
    witnesses: dict[str, list[tuple[list[str], Distance]]] = {}
    for name in targets:
        peers = [lines for other, lines in targets.items() if other != name][:_PEERS]
        witnesses[name] = [(source, _length_distance), *((each, _text_distance) for each in peers)]
    if len(targets) > 1:
        witnesses["The source"] = [(each, _length_distance) for each in [*targets.values()][:3]]
    identifiers = {each.segment: each.identifier for each in hypotheses}
    for name, others in witnesses.items():
        if run := _shifted_run(targets.get(name, source), others):
            first, last = (segments[place] for place in run)
            near = f"segment {identifiers[first]}" if identifiers[first] else f"line {first}"
            raise InputError(
                f"{name} looks shifted against the other files in segments {first} to {last}. "
                f"Mend a missing or an extra line near {near}, "
                "or pass `aligned=True` if it is right."
            )


def _shifted_run(
    lines: list[str], witnesses: list[tuple[list[str], Distance]]
) -> tuple[int, int] | None:
    """The stretch of lines that fits the other files' neighbouring lines better than its own."""
    if len(lines) <= max(_OFFSETS):
        return None
    aligned = [distance(lines, other) for other, distance in witnesses]
    best = _ENOUGH
    run = None
    for offset in _OFFSETS:
        gains = [
            unshifted - distance(lines, other[offset:] + other[:offset])
            for unshifted, (other, distance) in zip(aligned, witnesses, strict=True)
        ]
        totals = np.concatenate([[0], np.cumsum(np.median(gains, axis=0) - _DOUBT)])
        rises = totals - np.minimum.accumulate(totals)
        end = int(rises.argmax())
        start = int(totals[: end + 1].argmin())
        # Most witnesses must agree, or one shifted file would get the others blamed.
        agreeing = sum(gain[start:end].sum() > 0 for gain in gains)
        if rises[end] > best and agreeing > len(gains) / 2:
            best = rises[end]
            run = (start, end - 1)
    return run


def _length_distance(first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    # Bytes, since a Chinese line's count of characters leaps with every Latin word in it.
    one, other = (np.log([10 + len(line.encode()) for line in lines]) for lines in (first, second))
    return np.asarray((2 * np.abs(one - other - (one.mean() - other.mean()))).clip(max=1))


def _text_distance(first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    # Unrelated sentences in one language still share about 40% of their characters.
    distances = cpdist(first, second, scorer=Indel.normalized_distance)
    return np.asarray(((distances - 0.25) / 0.35).clip(0, 1))
