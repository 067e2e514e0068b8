"""Each model translates each segment alone, greedily. A reply is kept whole, on one line."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.dataset import Hypothesis, LanguagePair
from offline_eval.errors import InputError
from offline_eval.methods.translate.schema import Translation, TranslationItem, TranslatorRow
from offline_eval.methods.verdict import grouped
from offline_eval.notice import Notice, caveat, warning
from offline_eval.repetition import looping_part
from offline_eval.request import Generate, Generation, ask
from offline_eval.result import short_hash
from offline_eval.stats.intervals import mean_interval
from offline_eval.stats.paired import clusters
from offline_eval.templates import check_placeholders, fill, placeholders
from offline_eval.thinking import without_thinking
from offline_eval.words import listing

# A token for each byte of the source leaves room for a script that takes three times as many.
_SPARE_TOKENS = 16
_MANY_FLAGS = 0.1
_FLAGS = {
    "cut off": "were cut off",
    "empty": "are empty",
    "looping": "repeat themselves",
    "line breaks": "had line breaks, which are now blanks",
}


class Wording(NamedTuple):
    body: str
    # The words that start the reply, so that no preamble can.
    cue: str

    @property
    def hash(self) -> str:
        return short_hash(*self)


def wording(template: str, origin: str) -> Wording:
    check_placeholders(template, ("source_lang", "target_lang", "source_seg"), origin)
    if "source_seg" not in placeholders(template):
        raise InputError(f"{origin} has no {{source_seg}}. Add it for the text to translate.")
    body, _, cue = template.strip().rpartition("\n")
    if cue.endswith((":", "：")) and "source_seg" not in placeholders(cue):
        return Wording(body.rstrip(), cue)
    return Wording(template.strip(), "{target_lang}:")


def request(segment: Hypothesis, languages: LanguagePair, words: Wording) -> Generate:
    values = {"source_lang": languages.source.name, "target_lang": languages.target.name}
    body, cue = (fill(part, source_seg=segment.source, **values) for part in words)
    limit = _SPARE_TOKENS + len(segment.source.encode())
    return Generate(
        ask(body),
        limit,
        cue,
        name=f"segment {segment.segment}",
        usual_reply=segment.source,
        cut_loops=not looping_part(segment.source),
    )


def item_of(model: str, segment: Hypothesis, reply: Generation) -> TranslationItem:
    lines = without_thinking(reply.text).splitlines()
    text = " ".join(filter(None, map(str.strip, lines)))
    found = {
        "cut off": reply.cut_off,
        "empty": not text,
        "looping": looping_part(text) and not looping_part(segment.source),
        "line breaks": len(lines) > 1,
    }
    return {
        "model": model,
        "segment": segment.segment,
        "source": segment.source,
        "translation": text,
        "reference": segment.reference,
        "cut_off": reply.cut_off,
        "flags": [flag for flag, holds in found.items() if holds],
    }


def summarize(
    items: Sequence[TranslationItem], file: str | None
) -> tuple[TranslatorRow, list[Notice]]:
    model, notices = items[0]["model"], []
    flagged = {flag: [i["segment"] for i in items if flag in i["flags"]] for flag in _FLAGS}
    for flag, segments in flagged.items():
        if segments:
            text = f"{len(segments):,} of {len(items):,} replies of $model {_FLAGS[flag]}"
            kind = caveat if len(segments) > _MANY_FLAGS * len(items) else warning
            notices.append(kind(f"{text}: segment {listing(segments)}.", model=model))
    row = TranslatorRow(
        model=model,
        segments=len(items),
        cut_off=len(flagged["cut off"]),
        empty=len(flagged["empty"]),
        looping=len(flagged["looping"]),
        line_breaks=len(flagged["line breaks"]),
        file=file,
    )
    return row, notices


def add_scores(result: Translation, scores: Sequence[float | None], scale: Sequence[int]) -> None:
    """One for each item. As in GEMBA, the means are over the segments that all have scored."""
    for item, score in zip(result.items, scores, strict=True):
        item["score"] = score
    shared = shared_scores(result.items)
    for row in result.summary:
        own = np.array(list(shared[row["model"]].values()))
        row["system"], row["n"], row["cluster"] = row["model"], len(own), None
        row["score"] = float(own.mean()) if len(own) else None
        row["ci"] = mean_interval(own, (scale[0], scale[1]))
        row["failed"] = sum(i["model"] == row["model"] and i["score"] is None for i in result.items)
    result.summary.sort(key=lambda row: -(row["score"] or 0))
    ranked = np.array([list(shared[row["model"]].values()) for row in result.summary])
    for row, cluster in zip(result.summary, clusters(ranked) if ranked.size else [], strict=False):
        row["cluster"] = cluster


def shared_scores(items: Sequence[TranslationItem]) -> Mapping[str, dict[Hashable, float]]:
    lost = {item["segment"] for item in items if item["score"] is None}
    return {
        model: {i["segment"]: i["score"] or 0.0 for i in own if i["segment"] not in lost}
        for model, own in grouped(items, lambda item: item["model"]).items()
    }
