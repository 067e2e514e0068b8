"""The one door through which a saved result, or one that has been in the user's hands, comes in."""

import dataclasses
import functools
import json
import os
from dataclasses import MISSING, field, fields
from pathlib import Path
from typing import Any, cast

from offline_eval.comparison.table import METHODS
from offline_eval.errors import InputError
from offline_eval.readers.text import STANDARD_INPUT, read_bytes
from offline_eval.results.method import Method
from offline_eval.results.notice import caveat
from offline_eval.results.result import FORMAT, AnyResult, Result
from offline_eval.results.upgrade import is_decided, upgrade
from offline_eval.storage import expanded
from offline_eval.text.names import distinct_names
from offline_eval.values.options import File

_EDITED = (
    "This result was edited: its summary does not follow from its items. "
    "The figures here are counted anew from the items."
)


def load_result(path: File) -> AnyResult:
    try:
        data = read_bytes(path) if Path(path) == STANDARD_INPUT else expanded(path).read_bytes()
        content = json.loads(data, parse_constant=int)  # int refuses NaN
        if content["format"] > FORMAT:
            raise InputError(
                f"{path} has format {content['format']}, from a later offline-eval. "
                "Upgrade to open it."
            )
        return _opened(upgrade(content), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is not a result of offline-eval, or was edited. Save it again as JSON."
        ) from None


def read_results(given: Any) -> dict[str, AnyResult]:
    """Results or their files, each under the name of its file. They are copies, worded anew."""
    listed = [given] if isinstance(given, str | os.PathLike | Result) else list(given)
    if not listed:
        raise InputError("Give at least one result that was saved as JSON.")
    paths = [Path(f"{each.method} result" if isinstance(each, Result) else each) for each in listed]
    names = distinct_names(paths, [path.name for path in paths])
    results = {}
    for name, each in zip(names, listed, strict=True):
        result = _opened(each.content(), name) if isinstance(each, Result) else load_result(each)
        METHODS[result.method].word(result)
        _recount(result)
        results[name] = result
    return results


def notebook_html(result: AnyResult) -> str:
    from markdown_it import MarkdownIt

    from offline_eval.render.formats.documents import markdown

    return str(MarkdownIt().enable("table").render(markdown(result)))


def _opened(content: dict[str, Any], origin: str) -> AnyResult:
    import msgspec

    if content["method"] not in METHODS:
        raise InputError(f"{origin} is of an unknown method. Upgrade offline-eval to open it.")
    method = METHODS[content["method"]]
    parts = {part.name: content[part.name] for part in fields(Result) if part.name in content}
    parts["settings"] = dict(content["settings"])
    try:
        msgspec.convert(parts, _schema(method))
        if not parts["summary"] and method.figures:
            raise msgspec.ValidationError("its summary is empty")
    except msgspec.ValidationError as error:
        fault = str(error).partition(" - at ")[0]
        raise InputError(
            f"{origin} is incomplete or was edited ({fault}). Save it again."
        ) from None
    known = {each.name for each in fields(method.settings)} & parts["settings"].keys()
    parts["settings"] = method.settings(**{name: parts["settings"][name] for name in known})
    result: AnyResult = Result(**parts)
    if not is_decided(content):
        method.conclude(result)
        result.verdict = content["verdict"] or result.verdict
    return result


@functools.cache
def _schema(method: Method) -> Any:
    """With the settings as a plain dataclass. msgspec crashes on one that is also a dict."""
    declared = []
    for each in fields(method.settings):
        is_required = each.default is MISSING and each.default_factory is MISSING
        declared.append((each.name, each.type, field() if is_required else field(default=None)))
    settings = dataclasses.make_dataclass("settings", declared, kw_only=True)
    return cast(Any, Result)[settings, *method.rows]


def _recount(result: AnyResult) -> None:
    method = METHODS[result.method]
    if method.recount and result.items and (summary := method.recount(result)):
        result.summary = summary
        advice = "Run it again, or go back to the original file."
        result.notices = [*result.notices, caveat(_EDITED, advice)]
        method.conclude(result)
