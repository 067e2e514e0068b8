"""What every evaluation returns. It is made once, from the whole data, and then only shown."""

import json
import os
from dataclasses import dataclass, field, fields
from typing import Any, Generic, Literal, TypedDict, TypeVar

from offline_eval.outputs import check_not_somebodys_work, write_output
from offline_eval.results.figures import Cell, Ranking
from offline_eval.results.notice import Notice, sentence
from offline_eval.results.privacy import ModelName
from offline_eval.results.record import RunFacts
from offline_eval.results.settings import Settings
from offline_eval.storage import expanded

FORMAT = 1

SettingsT = TypeVar("SettingsT", bound=Settings)
SummaryT = TypeVar("SummaryT")
ItemT = TypeVar("ItemT")


class Decision(TypedDict):
    kind: Literal["keep", "undecided", "none"]
    model: ModelName | None


class Gate(TypedDict):
    passes: bool
    # Why it fails.
    reasons: list[str]


@dataclass
class Result(Generic[SettingsT, SummaryT, ItemT]):
    """Only `run` differs between a run and its rerun. A missing value is None, never 0."""

    method: str
    settings: SettingsT
    summary: list[SummaryT]
    items: list[ItemT] = field(repr=False)
    notices: list[Notice] = field(default_factory=list, repr=False)
    run: RunFacts = field(default_factory=RunFacts)
    signature: str = ""
    # What was decided. `caveats` follow from the figures, and `grounds` are the gate's.
    rankings: list[Ranking] = field(default_factory=list, repr=False)
    caveats: list[Notice] = field(default_factory=list, repr=False)
    grounds: list[Notice] = field(default_factory=list, repr=False)
    decision: Decision | None = None
    gate: Gate | None = None
    # All that in plain sentences, the conclusion first.
    verdict: list[str] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        return [sentence(each, with_advice=True) for each in self.notices]

    @property
    def reservations(self) -> list[Notice]:
        """All that weakens the conclusion. It carries over into what is built on this result."""
        return [each for each in (*self.caveats, *self.notices) if each["undermines"]]

    @property
    def cells(self) -> dict[str, Cell]:
        """The standings, for a method with one ranking."""
        return self.rankings[0]["cells"] if self.rankings else {}

    def content(self) -> dict[str, Any]:
        """As the JSON has it."""
        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        return {"format": FORMAT, **parts, "warnings": self.warnings}

    def to_json(self) -> str:
        text = json.dumps(self.content(), ensure_ascii=False, allow_nan=False)
        # An undecodable file name holds lone surrogates, which only an escape can carry.
        return text.encode(errors="backslashreplace").decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that only its owner can read. The file is replaced whole or not at all."""
        check_not_somebodys_work(expanded(path))
        write_output(expanded(path), f"{self.to_json()}\n".encode())

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Result[Any, Any, Any]":
        from offline_eval.api.stored import load_result

        return load_result(path)

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from offline_eval.api.stored import notebook_html

        return notebook_html(self)


AnyResult = Result[Any, Any, Any]
