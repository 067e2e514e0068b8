"""Match the segments of several files, by their IDs or else by their sources."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence

from offline_eval.errors import InputError
from offline_eval.values.options import File
from offline_eval.values.translations import Hypothesis

# A segment's ID or else its source, and how often that has come before.
_Key = tuple[str, int]


def matched(files: Mapping[str, list[Hypothesis]]) -> list[Hypothesis]:
    """The fullest file numbers the segments, so that the order of the files plays no part."""
    if len(files) == 1:
        return next(iter(files.values()))
    by_id = _share_ids(list(files.values()))
    keyed = {origin: _keyed(hypotheses, by_id) for origin, hypotheses in files.items()}
    shared: dict[_Key, Hypothesis] = {}
    for origin in sorted(files, key=lambda origin: (-len(files[origin]), origin)):
        for key, each in keyed[origin]:
            first = shared.setdefault(key, dataclasses.replace(each, segment=len(shared) + 1))
            if first.source != each.source:
                raise _mismatch(origin, each)
            if each.reference and not first.reference:
                shared[key] = dataclasses.replace(
                    first, reference=each.reference, more_references=each.more_references
                )
    referenced = any(each.reference is not None for each in shared.values())
    found: dict[tuple[str, int], Hypothesis] = {}
    for origin in files:
        for key, each in keyed[origin]:
            first = shared[key]
            if (each.system, first.segment) in found:
                raise _mismatch(origin, each)
            found[each.system, first.segment] = dataclasses.replace(
                first,
                system=each.system,
                translation=each.translation,
                reference=(first.reference or "") if referenced else None,
                extra=each.extra,
                facts=each.facts,
                file=each.file,
            )
    return list(found.values())


def with_reference(
    hypotheses: list[Hypothesis], reference: list[Hypothesis], path: File
) -> list[Hypothesis]:
    by_id = _share_ids([hypotheses, reference])
    known = {(key, each.source): each.translation for key, each in _keyed(reference, by_id)}
    texts = [known.get((key, each.source), "") for key, each in _keyed(hypotheses, by_id)]
    if not any(texts):
        raise InputError(f"{path} has none of these segments. Give the reference of the same job.")
    return [
        referring(h, [h.reference or "", *h.more_references, text])
        for h, text in zip(hypotheses, texts, strict=True)
    ]


def referring(hypothesis: Hypothesis, references: Sequence[str]) -> Hypothesis:
    first, *more = list(filter(None, references)) or [""]
    return dataclasses.replace(hypothesis, reference=first, more_references=tuple(more))


def _keyed(hypotheses: Sequence[Hypothesis], by_id: bool) -> list[tuple[_Key, Hypothesis]]:
    seen: Counter[tuple[str, str]] = Counter()
    keyed = []
    for each in hypotheses:
        name = each.identifier if by_id and each.identifier else each.source
        seen[each.system, name] += 1
        keyed.append(((name, seen[each.system, name]), each))
    return keyed


def _share_ids(files: Sequence[Sequence[Hypothesis]]) -> bool:
    """Files of different formats name their segments differently, and are matched by source."""
    return bool(
        set.intersection(*({each.identifier for each in of_file} for of_file in files)) - {None}
    )


def _mismatch(origin: str, hypothesis: Hypothesis) -> InputError:
    return InputError(
        f"{origin}: segment {hypothesis.identifier or hypothesis.segment} has another source than "
        "in another file, or is there already. Give each system's file of one job."
    )
