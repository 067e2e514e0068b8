"""What every evaluation returns, and its JSON form."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from offline_eval.errors import InputError
from offline_eval.request import ModelInfo
from offline_eval.storage import write_whole

FORMAT = 1

Row = dict[str, Any]


@dataclass
class Result:
    """Only `run` differs between a run and its rerun. A missing value is None, never 0."""

    method: str
    signature: str
    settings: Row
    summary: list[Row]
    items: list[Row] = field(repr=False)
    warnings: list[str] = field(default_factory=list)
    run: Row = field(default_factory=dict)

    def to_json(self) -> str:
        content = {part.name: getattr(self, part.name) for part in fields(self)}
        text = json.dumps({"format": FORMAT, **content}, ensure_ascii=False, allow_nan=False)
        # An undecodable file name holds lone surrogates, which only an escape can carry.
        return text.encode(errors="backslashreplace").decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that only its owner can read. The file is replaced whole or not at all."""
        write_whole(Path(path), self.to_json() + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            content = json.loads(Path(path).read_bytes(), parse_constant=int)  # int refuses NaN
            if content["format"] > FORMAT:
                raise InputError(
                    f"{path} has format {content['format']}, from a later offline-eval. "
                    "Upgrade to open it."
                )
            return cls(**{part.name: content[part.name] for part in fields(cls)})
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(
                f"{path} is not a result of offline-eval, or was edited. Save one with -o."
            ) from None


def signature(name: str, parts: Mapping[str, object]) -> str:
    """One line, like sacrebleu's, with all that it takes to repeat a figure."""
    return "|".join([name, *(f"{key}:{part}" for key, part in parts.items() if part is not None)])


def short_hash(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:8]


def model_label(*models: ModelInfo) -> str | None:
    labels = (f"{model.name},{model.quantization},{model.sha256[:12]}" for model in models)
    return "+".join(labels) or None


def model_settings(model: ModelInfo) -> Row:
    return {key: getattr(model, key) for key in ("name", "quantization", "sha256", "size")}


def listing(values: Sequence[object], most: int = 8) -> str:
    """The first few values, for a warning."""
    shown = ", ".join(map(str, values[:most]))
    return shown if len(values) <= most else f"{shown} and {len(values) - most} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
