"""What a method returns: one frozen value of settings, typed rows, and warnings as data."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar, Generic, NotRequired, TypedDict, TypeVar

from offline_eval.results.notice import Notice, sentence
from offline_eval.results.privacy import ModelName, Public, Text
from offline_eval.values.request import ModelInfo
from offline_eval.version import __version__

Interval = list[float]


class ModelFacts(TypedDict):
    name: ModelName
    quantization: Public
    sha256: Public
    size: int


class Detection(TypedDict):
    """How often a judge scored one kind of damage lower."""

    damage: Public
    detected: float | None
    ci: Interval | None
    n: int
    fit: bool
    verdict: NotRequired[Text]


class Cost(TypedDict):
    """What a model's share of a run would take."""

    model: ModelName
    requests: int
    in_journal: float | None
    prompt_tokens: int
    reply_tokens: int
    memory: int
    seconds: float


class InputFile(TypedDict):
    name: Text
    sha256: Public


class ModelOrigin(TypedDict):
    name: ModelName
    sha256: Public
    repository: Text
    revision: Text


class RunFacts(TypedDict, total=False):
    """How a result was made, with all that differs between a run and its rerun."""

    time: Public
    command: Text
    cpu: Public
    build_features: list[Public]
    inputs: list[InputFile]
    models: list[ModelOrigin]
    prompts: dict[Public, Text]
    seconds: float
    tokens_decoded: int
    reused: int
    tokens_per_second: dict[Public, float]
    input_warnings: int
    judge_check: Detection | None
    # The head was held against people's ratings of these languages.
    head_checked: bool


def model_facts(model: ModelInfo) -> ModelFacts:
    return ModelFacts(
        name=model.name, quantization=model.quantization, sha256=model.sha256, size=model.size
    )


def model_origin(model: ModelInfo) -> ModelOrigin:
    return ModelOrigin(
        name=model.name, sha256=model.sha256, repository=model.repository, revision=model.revision
    )


def short_hash(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:8]


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(map(_spelled, value))
    if isinstance(value, dict):
        short = value | {"sha256": value.get("sha256", "")[:12], "size": None}
        return ",".join(filter(None, short.values()))
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)


def setting(
    signed: str = "",
    default: Any = MISSING,
    *,
    condition: bool = False,
    spell: Callable[[Any], str] = _spelled,
) -> Any:
    """A field that stands in the signature as `signed`, joined with others of that name.

    Two results can be compared only if they agree in each field that is a `condition`.
    """
    metadata = {"signed": signed, "condition": condition, "spell": spell}
    if isinstance(default, list | dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Settings:
    title: ClassVar[str]

    engine: dict[Public, Public | int | None] | None = None
    version: Public = __version__
    no_text: bool = False

    def signature(self) -> str:
        """One line, like sacrebleu's, with all that it takes to repeat a figure."""
        parts: dict[str, list[str]] = {}
        for each in fields(self):
            value = getattr(self, each.name)
            name = each.metadata.get("signed")
            if name and value is not None and (text := each.metadata["spell"](value)):
                parts.setdefault(name, []).append(text)
        signed = {name: ",".join(texts) for name, texts in parts.items()}
        whole = signed | (self.engine or {}) | {"version": self.version}
        pairs = (f"{name}:{part}" for name, part in whole.items() if part is not None)
        return "|".join([self.heading(), *pairs])

    def heading(self) -> str:
        return self.title

    def conditions(self, *without: str) -> dict[str, object]:
        found: dict[str, object] = {}
        for each in fields(self):
            if each.metadata.get("condition") and each.name not in without:
                value = getattr(self, each.name)
                # A model goes by its hash, whatever it is called.
                found[each.name] = value.get("sha256", value) if isinstance(value, dict) else value
        return found | {"chat": (self.engine or {}).get("chat")}

    def models_run(self) -> list[ModelFacts]:
        return []


SettingsT = TypeVar("SettingsT", bound=Settings)
SummaryT = TypeVar("SummaryT")
ItemT = TypeVar("ItemT")


@dataclass
class Evaluation(Generic[SettingsT, SummaryT, ItemT]):
    """The typed form of the public `Result`."""

    method: str
    settings: SettingsT
    summary: list[SummaryT]
    items: list[ItemT]
    notices: list[Notice] = field(default_factory=list)
    run: RunFacts = field(default_factory=RunFacts)
    signature: str = ""

    @property
    def warnings(self) -> list[str]:
        return [sentence(notice, with_advice=True) for notice in self.notices]


AnyEvaluation = Evaluation[Any, Any, Any]
