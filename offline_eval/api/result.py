"""What every evaluation returns, and its JSON form."""

import contextlib
import dataclasses
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from offline_eval.comparison.verdict import ALL_METHODS, decide
from offline_eval.errors import InputError
from offline_eval.readers.text import STANDARD_INPUT, File, read_bytes
from offline_eval.results.notice import Notice, caveat, sentence, warning
from offline_eval.results.result import AnyEvaluation, Evaluation, RunFacts
from offline_eval.storage import expanded, write_whole
from offline_eval.text.names import distinct_names

FORMAT = 1
_LATER_FIELDS = ("verdict", "notices")
_EDITED = (
    "This result was edited: its summary does not follow from its items. "
    "The figures here are counted anew from the items."
)


@dataclass
class Result:
    """Only `run` differs between a run and its rerun. A missing value is None, never 0."""

    method: str
    signature: str
    settings: dict[str, Any]
    summary: list[Any]
    items: list[Any] = field(repr=False)
    warnings: list[str] = field(default_factory=list)
    run: dict[str, Any] = field(default_factory=dict)
    # Plain sentences, the conclusion first.
    verdict: list[str] = field(default_factory=list)
    # The warnings as data, from which private text can be left out.
    notices: list[Notice] = field(default_factory=list, repr=False)

    def to_json(self) -> str:
        content = {part.name: getattr(self, part.name) for part in fields(self)}
        text = json.dumps({"format": FORMAT, **content}, ensure_ascii=False, allow_nan=False)
        # An undecodable file name holds lone surrogates, which only an escape can carry.
        return text.encode(errors="backslashreplace").decode()

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from markdown_it import MarkdownIt

        from offline_eval.render.formats.documents import markdown

        saved = typed(self)
        return str(MarkdownIt().enable("table").render(markdown(saved, decide(saved))))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that only its owner can read. The file is replaced whole or not at all."""
        write_whole(expanded(path), self.to_json() + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            data = read_bytes(path) if Path(path) == STANDARD_INPUT else expanded(path).read_bytes()
            content = json.loads(data, parse_constant=int)  # int refuses NaN
            if content["format"] > FORMAT:
                raise InputError(
                    f"{path} has format {content['format']}, from a later offline-eval. "
                    "Upgrade to open it."
                )
            content = {name: [] for name in _LATER_FIELDS} | content
            result = cls(**{part.name: content[part.name] for part in fields(cls)})
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(
                f"{path} is not a result of offline-eval, or was edited. Save it again as JSON."
            ) from None
        with contextlib.suppress(InputError):  # an edited result opens, and has no verdict
            result.verdict = result.verdict or decide(checked(result, str(path))).sentences
        return result


def public(result: AnyEvaluation) -> Result:
    parts = dataclasses.asdict(result.settings), result.summary, result.items, result.warnings
    verdict = decide(result).sentences
    return Result(result.method, result.signature, *parts, {**result.run}, verdict, result.notices)


def typed(result: Result) -> AnyEvaluation:
    kind = ALL_METHODS[result.method].settings
    names = {each.name for each in fields(kind)} & result.settings.keys()
    settings = kind(**{name: result.settings[name] for name in names})
    known = {sentence(notice, with_advice=True): notice for notice in result.notices}
    # A warning that is only text could say anything. Unless it is about the input, it may matter.
    about_input = result.run.get("input_warnings", 0)
    notices = [
        known.get(text) or (warning if place < about_input else caveat)("$quote", quote=text)
        for place, text in enumerate(result.warnings)
    ]
    run: Any = result.run
    return Evaluation(
        result.method, settings, result.summary, result.items, notices, run, result.signature
    )


def checked(result: Result, origin: str) -> AnyEvaluation:
    """As `typed`, for a result that has been in the user's hands."""
    import msgspec

    try:
        if msgspec.convert(result.method, str) not in ALL_METHODS:
            raise InputError(f"{origin} is of an unknown method. Upgrade offline-eval to open it.")
        kind, (summary_row, item), *_ = ALL_METHODS[result.method]
        parts = result.settings, result.summary, result.items, result.run, result.warnings
        schema = tuple[kind, list[summary_row], list[item], RunFacts, list[str], list[Notice]]  # type: ignore[valid-type]
        msgspec.convert((*parts, result.notices), schema)
        if not result.summary and ALL_METHODS[result.method].figures:
            raise msgspec.ValidationError("its summary is empty")
    except msgspec.ValidationError as error:
        fault = str(error).partition(" - at ")[0]
        raise InputError(
            f"{origin} is incomplete or was edited ({fault}). Save it again."
        ) from None
    saved = typed(result)
    recount = ALL_METHODS[result.method].recount
    if recount and saved.items and (summary := recount(saved)):
        saved.summary = summary
        saved.notices.append(caveat(_EDITED, "Run it again, or go back to the original file."))
    return saved


def read_results(given: File | Result | Sequence[File | Result]) -> dict[str, AnyEvaluation]:
    """Each under the name of its file."""
    listed = [given] if isinstance(given, str | os.PathLike | Result) else list(given)
    if not listed:
        raise InputError("Give at least one result that was saved as JSON.")
    paths = [Path(f"{each.method} result" if isinstance(each, Result) else each) for each in listed]
    names = distinct_names(paths, [path.name for path in paths])
    results = [each if isinstance(each, Result) else Result.load(each) for each in listed]
    return {name: checked(result, name) for name, result in zip(names, results, strict=True)}
