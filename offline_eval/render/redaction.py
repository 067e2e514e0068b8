"""A result without the user's text and names, by what each field's type declares."""

import dataclasses
import functools
import re
import typing
from collections import Counter
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union

from offline_eval.comparison.verdict import ALL_METHODS
from offline_eval.library.catalog import catalog
from offline_eval.results.notice import Notice
from offline_eval.results.privacy import PUBLIC, Label
from offline_eval.results.result import AnyEvaluation, Evaluation, RunFacts


class Redaction:
    """One for all results that leave together, so that a name has one label throughout."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    @property
    def key(self) -> dict[str, str]:
        return {label: name for name, label in self._labels.items()}

    def apply(self, result: AnyEvaluation) -> AnyEvaluation:
        if result.settings.no_text:
            return result
        kind, (summary_row, item), *_ = ALL_METHODS[result.method]
        summary = [self._value(row, summary_row) for row in result.summary]
        items = [self._value(row, item) for row in result.items]
        settings = kind(
            **self._value(dataclasses.asdict(result.settings), kind) | {"no_text": True}
        )
        notices = self._value(result.notices, list[Notice])
        run = self._value(result.run, RunFacts)
        return Evaluation(
            result.method, settings, summary, items, notices, run, settings.signature()
        )

    def _value(self, value: Any, declared: Any) -> Any:
        if value is None or isinstance(value, int | float):
            return value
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
        # Any other model is named after a file of the user's.
        published = (
            label.kind == "model" and re.sub(r"-(i?q\d(_\w){1,2}|f16)$", "", name) in catalog()
        )
        if published or name in label.public:
            return name
        if name not in self._labels:
            self._counts[label.kind] += 1
            self._labels[name] = f"{label.kind} {self._counts[label.kind]}"
        return self._labels[name]


@functools.cache
def _fields(row: Any) -> dict[str, Any]:
    return typing.get_type_hints(row, include_extras=True)
