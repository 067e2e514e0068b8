"""What a reader must know beside the figures: our words apart from the user's names."""

from collections.abc import Iterable
from string import Template
from typing import Literal, TypedDict, Unpack

from offline_eval.results.privacy import (
    InputName,
    MetricName,
    ModelName,
    Public,
    ResultName,
    SystemName,
    Text,
    TopicName,
)
from offline_eval.text.words import counted, listing

# A note is only printed. A caveat weakens the conclusion, and stands in the verdict. A gap is
# input that was not read, not judged or not understood: it also fails any gate.
Gap = Literal["unread", "unjudged", "unclear"]
Kind = Literal["note", "caveat", "unread", "unjudged", "unclear"]

_GAPS = {"unread": "Not read", "unjudged": "Not judged", "unclear": "Not understood"}
_LEFT_OUT = "A warning is left out, since it could quote private text."


class Names(TypedDict, total=False):
    """What a notice's text may hold as $name. All that comes from the user goes in here."""

    system: SystemName
    systems: list[SystemName]
    baseline: SystemName
    model: ModelName
    models: list[ModelName]
    metric: MetricName
    topic: TopicName
    topics: list[TopicName]
    results: list[ResultName]
    quote: Text


class Notice(TypedDict):
    text: Public
    names: Names
    # For whoever ran it. A report's reader does not get it.
    advice: Public
    # Whether it stands in the verdict.
    undermines: bool
    kind: Kind
    # The file, system, model, metric or topic that it concerns. None is the whole run.
    about: InputName | None
    # How many rows, replies or files.
    count: int


def notice(
    kind: Kind, text: str, advice: str = "", count: int = 1, **names: Unpack[Names]
) -> Notice:
    about = names.get("system") or names.get("model") or names.get("metric") or names.get("topic")
    return Notice(
        text=text,
        names=names,
        advice=advice,
        undermines=kind != "note",
        kind=kind,
        about=about,
        count=count,
    )


def warning(text: str, advice: str = "", count: int = 1, **names: Unpack[Names]) -> Notice:
    return notice("note", text, advice, count, **names)


def caveat(text: str, advice: str = "", count: int = 1, **names: Unpack[Names]) -> Notice:
    return notice("caveat", text, advice, count, **names)


def quoting(kind: Kind, about: object, text: str, advice: str = "", count: int = 1) -> Notice:
    """For a text that holds the user's paths or words, and so is private as a whole."""
    found = notice(kind, "$quote", advice, count, quote=text)
    found["about"] = None if about is None else str(about)
    return found


def is_gap(given: Notice) -> bool:
    return given["kind"] in _GAPS


def sentence(given: Notice, with_advice: bool = False) -> str:
    names = {key: _spelled(value, given) for key, value in given["names"].items()}
    text = Template(given["text"]).safe_substitute(names)
    return f"{text} {given['advice']}".strip() if with_advice else text


def sentences(notices: Iterable[Notice]) -> list[str]:
    """Each once."""
    return list(dict.fromkeys(map(sentence, notices)))


def _spelled(name: object, given: Notice) -> object:
    if name is not None:
        return listing(name, 30) if isinstance(name, list) else name
    if not is_gap(given):
        return _LEFT_OUT
    place = f" of {given['about']}" if given["about"] else ""
    return f"{_GAPS[given['kind']]}: {counted(given['count'], 'part')}{place}."
