"""Each model translates each segment alone, greedily. A reply is kept whole, on one line."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from offline_eval.errors import InputError
from offline_eval.judge.judging import Judge
from offline_eval.judge.replies import thinking_caveat
from offline_eval.methods.asking import one_at_a_time
from offline_eval.methods.translate.result import (
    TranslateSettings,
    Translation,
    TranslationItem,
    TranslatorRow,
)
from offline_eval.methods.translate.verdict import rank_models
from offline_eval.results.notice import Notice, caveat, warning
from offline_eval.results.record import model_facts
from offline_eval.results.result import Result
from offline_eval.text.names import short_hash
from offline_eval.text.repetition import looping_part
from offline_eval.text.templates import check_placeholders, fill, placeholders
from offline_eval.text.thinking import without_thinking
from offline_eval.text.words import listing
from offline_eval.values.request import Generate, Generation, Model, ask
from offline_eval.values.translations import Hypothesis, LanguagePair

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


def segments_of(lines: Sequence[str], references: Sequence[str] | None) -> list[Hypothesis]:
    """Those to translate. A blank line stays blank."""
    return [
        Hypothesis("", number, text, "", references[number - 1] if references else None)
        for number, text in enumerate(lines, 1)
        if text
    ]


def translate(
    models: Sequence[Model],
    segments: Sequence[Hypothesis],
    languages: LanguagePair,
    words: Wording,
    judge: Judge | None,
    save: Callable[[Sequence[TranslationItem]], str | None],
) -> Translation:
    """`save` gets each model's translations as soon as they are done, and names their file."""
    settings = TranslateSettings(
        models=[model_facts(model.info) for model in models],
        pair=languages.tag,
        languages=f"{languages.source.name} to {languages.target.name}",
        prompt_hash=words.hash,
        segments=len(segments),
        data_hash=short_hash(*(t for s in segments for t in (s.source, s.reference or ""))),
    )
    result: Translation = Result("translate", settings, [], [])
    requests = [request(each, languages, words) for each in segments]
    for model in one_at_a_time(models, requests):
        replies = model.generate(requests, "translating")
        items = [item_of(model.info.name, *both) for both in zip(segments, replies, strict=True)]
        row, notices = summarize(items, save(items))
        if row["empty"] > len(items) / 4:
            result.notices += thinking_caveat(model, requests[0])
        result.summary.append(row)
        result.items += items
        result.notices += notices
    rank_models(result, judge, [model.info for model in models])
    return result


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
    model = items[0]["model"]
    notices = []
    flagged = {flag: [i["segment"] for i in items if flag in i["flags"]] for flag in _FLAGS}
    for flag, segments in flagged.items():
        if segments:
            text = f"{len(segments):,} of {len(items):,} replies of $model {_FLAGS[flag]}"
            kind = caveat if len(segments) > _MANY_FLAGS * len(items) else warning
            notices.append(
                kind(f"{text}: segment {listing(segments)}.", count=len(segments), model=model)
            )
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
