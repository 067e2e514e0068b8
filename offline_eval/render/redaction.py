"""A result without the user's text and paths.

A string stays only where its field is known to hold our own words, so a new field is private
until it is listed here. Names of systems, topics and files become labels such as "system 1".
"""

import dataclasses
import re
from collections import Counter
from typing import Any

from offline_eval.dataset import TOTAL
from offline_eval.result import Result

_OURS = {
    *("answer_letter", "better", "calibration", "category", "chat", "clips_hash", "damage"),
    *("data_hash", "decided_by", "embedding", "embeddings", "flag", "form", "grade", "grader"),
    *("grader_hash", "human", "level", "llama-cpp-python", "mark", "measure", "method", "name"),
    *("pair", "picked_letter", "prompt", "prompt_hash", "quantization", "references", "route"),
    *("scoring", "severity", "sha256", "through", "verdict", "version"),
}
# The fields that hold a name, and those whose keys are names, with the kind of name.
_NAMES = {
    **{field: field for field in ("system", "topic", "task", "domain", "model", "metric")},
    **{
        "systems": "system",
        "baseline": "system",
        "lower_than": "model",
        "hashed_models": "model",
        "files": "result",
    },
}
_NAMED_KEYS = {"domains": "domain", "questions": "topic", "against": "model"}
# A judge with a user's template can put any words after the slash.
_ERROR_KIND = re.compile(
    r"accuracy(/(addition|mistranslation|omission|untranslated text))?|fluency|style|terminology"
    r"|non-translation|locale convention|other"
)


class Redaction:
    """One for all results that leave together, so that a name has one label throughout."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        # The names of models that ran and of our own baselines: without them there is no answer.
        self._public: set[str] = set()

    @property
    def key(self) -> dict[str, str]:
        return {label: name for name, label in self._labels.items()}

    def apply(self, result: Result) -> Result:
        if result.settings.get("no_text"):
            return result
        self._learn_public_names(result)
        summary, items, settings = (
            self._value("", part) for part in (result.summary, result.items, result.settings)
        )
        # meta's own warnings name files, and those about the input can quote anything.
        hidden = result.run.get("input_warnings", len(result.warnings))
        hidden = len(result.warnings) if result.method == "meta" else hidden
        warnings = [self._relabelled(text) for text in result.warnings[hidden:]]
        if result.method == "validate":  # it lists the names that matched nothing
            warnings = [re.sub(r"(for these .*?): .*", r"\1: (hidden).", w) for w in warnings]
        if hidden:
            warnings.append(f"Warnings about the input are left out, with its text: {hidden}.")
        return dataclasses.replace(
            result,
            settings=settings | {"no_text": True},
            summary=summary,
            items=items,
            warnings=warnings,
            run=self._value("", result.run) | {"input_warnings": 0},
        )

    def _learn_public_names(self, result: Result) -> None:
        settings = result.settings
        models = [settings.get("model"), settings.get("judge"), *settings.get("models", [])]
        self._public |= {model["name"] for model in models if model}
        self._public |= {settings["metric"]} if "metric" in settings else set()
        for row in result.summary:
            if row.get("baseline") or row.get("sha256") or row.get("level") == "category":
                self._public.add(row.get("metric") or row.get("task") or row["model"])
        self._public |= set(settings.get("hashed_models", []))

    def _value(self, field: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self._value(field, each) for each in value]
        if isinstance(value, dict):
            return self._fields(field, value)
        if not isinstance(value, str):
            return value
        if field in _NAMES:
            return self._label(_NAMES[field], value)
        return value if field in _OURS else None

    def _fields(self, field: str, value: dict[str, Any]) -> dict[str, Any]:
        if field in _NAMED_KEYS:
            kind = _NAMED_KEYS[field]
            return {self._label(kind, key): self._value("", each) for key, each in value.items()}
        if field == "errors" and "span" in value:
            value = value | {"category": _error_kind(value["category"])}
        elif field == "errors":
            merged: dict[str, Counter[str]] = {}
            for category, counts in value.items():
                merged.setdefault(_error_kind(category), Counter()).update(counts)
            return {category: dict(counts) for category, counts in merged.items()}
        return {key: self._value(key, each) for key, each in value.items()}

    def _label(self, kind: str, name: str) -> str:
        # A topic may bear a model's name or a category's, and is the user's text all the same.
        if name == TOTAL or (name in self._public and kind in ("model", "metric", "task")):
            return name
        if name not in self._labels:
            self._counts[kind] += 1
            self._labels[name] = f"{kind} {self._counts[kind]}"
        return self._labels[name]

    def _relabelled(self, text: str) -> str:
        names = sorted(self._labels.keys() | self._public, key=len, reverse=True)
        pattern = rf"(?<![\w-])(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?![\w-])"
        return re.sub(pattern, lambda match: self._labels.get(match[0], match[0]), text)


def _error_kind(category: str) -> str:
    known = _ERROR_KIND.match(category)
    return known[0] if known else "other"
