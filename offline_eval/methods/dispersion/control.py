"""Whether a model answers on a topic more firmly than on topics that do not exist."""

import itertools
import random
import re
import string
from collections import Counter
from collections.abc import Sequence

from offline_eval.methods.dispersion.embedding import count_with_interval, embed
from offline_eval.methods.dispersion.result import (
    KNOWN,
    NAMES,
    NO_OPINION,
    NOT_KNOWN,
    UNCLEAR,
    CountRow,
    Firmness,
)
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import listing
from offline_eval.values.questions import Response

MADE_UP_TOPICS = 3
# One fixed answer for each made-up topic gives this count, with no doubt behind it.
_OF_FIXED_ANSWERS = MADE_UP_TOPICS - 1
# Chosen on other topics than those of docs/dispersion.md.
_KNOWN_SHARE = 1 / 3
# Made-up topics differ among themselves, and most count more than this share of the control.
_USUAL_SHARE = 0.55
# An answer is the topic's own only if it comes this many times as often as on made-up topics.
_OWN_ANSWER_RATIO = 3
_COMMONEST_KEPT = 3
_FEWEST_TO_COUNT = 3
# Words that begin with so many of the same letters are taken for one.
_STEM = 5
_LONGEST_PARTICLE = 3

_SENTENCES = {
    KNOWN: "{models} know{s} something of {topic}: {it} answer{s} on that far more firmly than on "
    "a made-up topic.",
    UNCLEAR: "Dispersion cannot tell what {models} know{s} of {topic}.",
    NOT_KNOWN: "{models} answer{s} on {topic} no more firmly than on a made-up topic.",
    NO_OPINION: "{models} give{s} no opinion on {topic}, so dispersion cannot tell what {it} "
    "know{s} of it.",
}


def firmness(
    asked_for: str, responses: Sequence[Response], controls: Sequence[Response]
) -> Firmness:
    """Of one model's responses on one topic, beside those on the made-up topics."""
    on_controls = [_answer(each, asked_for) for each in controls]
    given = [_answer(each, asked_for) for each in responses]
    usual, counts = Counter(on_controls), Counter(given)
    # What it also says of nothing shows nothing. One stray answer there does not count as that.
    own = [each if counts[each] >= _OWN_ANSWER_RATIO * (usual[each] - 1) else "" for each in given]
    count, interval = _scatter(own)
    control, control_interval = _scatter(on_controls)
    spellings = dict(zip(own, (each.text for each in responses), strict=True))
    commonest = Counter(filter(None, own)).most_common(_COMMONEST_KEPT)
    return Firmness(
        asked_for=asked_for,
        count=count,
        ci=interval,
        control=control,
        control_ci=control_interval,
        count_without_void=_count_of(own, given),
        control_without_void=_count_of(on_controls, on_controls),
        void=given.count("") / len(given),
        commonest=[{"response": spellings[each], "count": times} for each, times in commonest],
    )


def standing(kinds: Sequence[Firmness], is_familiar: bool) -> str:
    """One kind of question is enough: many a trade has its tools, and no famous name."""
    if any(map(is_firm, kinds)):
        return KNOWN if is_familiar else UNCLEAR
    if all(each["void"] > 0.5 for each in kinds):
        return NO_OPINION
    for each in kinds:
        # Void answers show no ignorance either: the chief term of fly fishing is "fly".
        usual = _USUAL_SHARE * (each["control_without_void"] - _OF_FIXED_ANSWERS)
        if each["count_without_void"] < usual or each["void"] > 0.5 or not _control_scatters(each):
            return UNCLEAR
    return NOT_KNOWN


def is_firm(kind: Firmness) -> bool:
    is_low = kind["count"] < _KNOWN_SHARE * kind["control"]
    is_sure = kind["ci"][1] < kind["control"] - _OF_FIXED_ANSWERS
    return is_low and is_sure and _control_scatters(kind)


def _control_scatters(kind: Firmness) -> bool:
    return kind["control_ci"][0] > _OF_FIXED_ANSWERS


def _answer(response: Response, asked_for: str) -> str:
    """Without the topic's own words, of which a model can make an answer with no knowledge."""
    stems = {word[:_STEM] for word in re.findall(r"\w+", response.topic.casefold())}
    said = re.findall(r"\w+", response.text)
    borrowed = [word for word in said if word.casefold()[:_STEM] in stems]
    # A knitting needle is a needle, but Dr Jazz is nobody.
    if asked_for == NAMES and not all(map(_is_particle, borrowed)):
        return ""
    return " ".join(word.casefold() for word in said if word not in borrowed)


def _is_particle(word: str) -> bool:
    """Such as "of" or "da" in a name."""
    return word.islower() and len(word) <= _LONGEST_PARTICLE


def _scatter(answers: Sequence[str]) -> tuple[float, list[float]]:
    """Each void answer counts as unlike all others, so that none can make the count low."""
    noise = random.Random(0)
    texts = [each or "".join(noise.choices(string.ascii_lowercase, k=10)) for each in answers]
    count, interval = count_with_interval(embed("rss", texts, texts, {}), square=True, center=True)
    return count.interpolated, interval


def _count_of(answers: Sequence[str], given: Sequence[str]) -> float:
    """Only of the samples in which something was given."""
    kept = list(itertools.compress(answers, given))
    return _scatter(kept)[0] if len(kept) >= _FEWEST_TO_COUNT else 0


def what_is_known(rows: Sequence[CountRow]) -> list[str]:
    """Of one topic, by one embedding."""
    topic = f'"{rows[0]["topic"]}"'
    by_standing = grouped(rows, lambda row: row.get("standing"))
    sentences = []
    if len(rows) > 1 and KNOWN not in by_standing:
        sentences.append(f"No model is shown to know {topic}.")
    for found, text in _SENTENCES.items():
        if models := [row["model"] for row in by_standing.get(found, [])]:
            s, it = ("s", "it") if len(models) == 1 else ("", "they")
            sentences.append(text.format(models=listing(models), topic=topic, s=s, it=it))
    return sentences


def what_one_knows(rows: Sequence[CountRow]) -> str:
    """Of one model, on several topics."""
    known = [f'"{row["topic"]}"' for row in rows if row["known"]]
    unclear = sum(row.get("standing") in (UNCLEAR, NO_OPINION) for row in rows)
    some = listing(known) if len(known) < 3 else f"{len(known)} of the {len(rows)} topics"
    knows = f"knows something of {some}" if known else "is not shown to know any of these topics"
    doubt = f" Of {unclear}, it cannot be told." if unclear else ""
    return f"{rows[0]['model']} {knows}.{doubt}"
