"""A result without the user's text and names, by what each field's type declares."""

import functools
import re
import typing
from collections import Counter
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union

from offline_eval.comparison.table import METHODS
from offline_eval.library.catalog import catalog
from offline_eval.results.figures import Ranking
from offline_eval.results.notice import Notice
from offline_eval.results.privacy import PUBLIC, Label, Subject
from offline_eval.results.record import RunFacts
from offline_eval.results.result import AnyResult, Decision, Gate, Result


class Redaction:
    """One for all results that leave together, so that a name has one label throughout."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self._subject: Any = None

    @property
    def key(self) -> dict[str, str]:
        return {label: name for name, label in self._labels.items()}

    def apply(self, result: AnyResult) -> AnyResult:
        """It decides nothing: the same rankings, decision and gate are worded with the labels."""
        if result.settings.no_text:
            return result
        method = METHODS[result.method]
        summary_row, item = method.rows
        self._subject = method.subject
        summary = self._value(result.summary, list[summary_row])  # type: ignore[valid-type]
        items = self._value(result.items, list[item])  # type: ignore[valid-type]
        settings = self._value(result.settings, method.settings) | {"no_text": True}
        redacted: AnyResult = Result(
            result.method,
            method.settings(**settings),
            summary,
            items,
            notices=self._value(result.notices, list[Notice]),
            run=self._value(result.run, RunFacts),
            rankings=self._value(result.rankings, list[Ranking]),
            caveats=self._value(result.caveats, list[Notice]),
            grounds=self._value(result.grounds, list[Notice]),
            decision=self._value(result.decision, Decision),
            gate=result.gate and Gate(passes=result.gate["passes"], reasons=[]),
        )
        redacted.signature = redacted.settings.signature()
        method.word(redacted)
        return redacted

    def _value(self, value: Any, declared: Any) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        if declared == Subject:
            declared = self._subject
        origin = typing.get_origin(declared)
        arguments = typing.get_args(declared)
        if origin in (NotRequired, Union, UnionType):
            return self._value(value, next(each for each in arguments if each is not NoneType))
        if origin is list:
            return [self._value(each, arguments[0]) for each in value]
        if origin is dict:
            keys, values = arguments
            return {self._value(k, keys): self._value(v, values) for k, v in value.items()}
        if isinstance(value, dict):
            fields = _fields(declared)
            return {key: self._value(value[key], fields[key]) for key in value if key in fields}
        if origin is Annotated and isinstance(arguments[1], Label):
            return self._label(value, arguments[1])
        return value if origin is Literal or PUBLIC in arguments else None

    def _label(self, name: str, label: Label) -> str:
        if label.kind == "input" and name in self._labels:
            return self._labels[name]
        if name in label.public or (label.kind in ("model", "input") and _is_published(name)):
            return name
        if name not in self._labels:
            self._counts[label.kind] += 1
            self._labels[name] = f"{label.kind} {self._counts[label.kind]}"
        return self._labels[name]


@functools.cache
def _fields(row: Any) -> dict[str, Any]:
    return typing.get_type_hints(row, include_extras=True)


@functools.cache
def _is_published(model: str) -> bool:
    """Any other model is named after a file of the user's."""
    return re.sub(r"-(i?q\d(_\w){1,2}|f16)$", "", model) in catalog()
