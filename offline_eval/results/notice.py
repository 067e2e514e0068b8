"""A warning as data: our words apart from the user's names, and from advice on what to run."""

from string import Template
from typing import TypedDict, Unpack

from offline_eval.results.privacy import (
    MetricName,
    ModelName,
    Public,
    ResultName,
    SystemName,
    Text,
    TopicName,
)
from offline_eval.text.words import listing


class Names(TypedDict, total=False):
    """What a notice's text may hold as $name. All that comes from the user goes in here."""

    system: SystemName
    systems: list[SystemName]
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
    # Whether it weakens the conclusion, and so stands in the verdict.
    undermines: bool


def warning(text: str, advice: str = "", **names: Unpack[Names]) -> Notice:
    return {"text": text, "names": names, "advice": advice, "undermines": False}


def caveat(text: str, advice: str = "", **names: Unpack[Names]) -> Notice:
    return {"text": text, "names": names, "advice": advice, "undermines": True}


def sentence(notice: Notice, with_advice: bool = False) -> str:
    names = {key: _spelled(value) for key, value in notice["names"].items()}
    text = Template(notice["text"]).safe_substitute(names)
    return f"{text} {notice['advice']}".strip() if with_advice else text


def _spelled(name: object) -> object:
    if name is None:
        return "A warning is left out, since it could quote private text."
    return listing(name, 30) if isinstance(name, list) else name
