"""GEMBA-MQM (Kocmi and Federmann, WMT 2023): error lists, their grammar and their score."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from offline_eval.text.thinking import without_thinking

WEIGHTS = {"critical": 25, "major": 5, "minor": 1}
_WORST_COUNTED = 5
_MOST_LISTED = 8
_NON_TRANSLATION = "non-translation"
CATEGORIES = (
    *(f"accuracy/{kind}" for kind in ("mistranslation", "omission", "addition", "untranslated")),
    *(f"fluency/{kind}" for kind in ("grammar", "spelling", "punctuation", "register")),
    "style/awkward",
    "terminology/inappropriate",
    _NON_TRANSLATION,
)
# With those of the paper's own prompt, which a user's template may ask for.
KNOWN_CATEGORIES = (
    *CATEGORIES,
    *("accuracy", "fluency", "style", "terminology", "locale convention", "other"),
    *("accuracy/untranslated text", "fluency/character encoding", "fluency/inconsistency"),
    *("terminology/inappropriate for context", "terminology/inconsistent use"),
)
# Severity comes last: under the paper's headings, a small judge fills in "Critical:" every time.
GRAMMAR = rf"""
root ::= "\nno-error" | ("\n" error){{1,{_MOST_LISTED}}}
error ::= "\"" [^"\n\r]+ "\" - " category " - " severity
category ::= {" | ".join(map(json.dumps, CATEGORIES))}
severity ::= {" | ".join(map(json.dumps, WEIGHTS))}
"""
_OWN_LINE = re.compile(rf'"([^"]+)" - ([\w/-]+) - ({"|".join(WEIGHTS)})')

_HEADING = re.compile(r"(critical|major|minor)(?: (?:errors?|issues?))? *(?::(.*)|$)", re.I)
_NO_ERROR = re.compile(r"[(\[]?(?:no[- ]errors?|no (?:\w+ )?(?:errors?|issues?)|none|n/?a)\b", re.I)
_KNOWN_CATEGORY = r"accuracy|fluency|style|terminology|locale|non[- ]translation|other|source"
_ERROR = re.compile(
    rf"(?P<category>(?:{_KNOWN_CATEGORY})(?: convention)?(?: ?/ ?[\w -]*?\w)?|[\w-]+/[\w -]*?\w)"
    r"(?: *$| +[-–—] *(?P<dashed>.*)| *: *(?P<colon>.*)| +(?P<bare>[\"“(].*))"
    r"|(?P<free>[\w-]+(?: [\w-]+){0,2}) +[-–—] +(?P<quoted>[\"“].*)",
    re.IGNORECASE,
)

MQM_FLOOR = -25


class MqmError(NamedTuple):
    severity: str
    category: str
    span: str


def without_repeats(errors: Sequence[MqmError], translation: str) -> list[MqmError]:
    """A small judge can loop. An error counts as often as its span occurs, and at least once."""
    return [
        error
        for index, error in enumerate(errors)
        if not error.span or errors[:index].count(error) < max(1, translation.count(error.span))
    ]


def mqm_score(errors: Sequence[MqmError]) -> float:
    penalties = [
        WEIGHTS["critical" if error.category.startswith(_NON_TRANSLATION) else error.severity]
        for error in errors
    ]
    return float(max(MQM_FLOOR, -sum(sorted(penalties, reverse=True)[:_WORST_COUNTED])))


def parse_errors(text: str) -> list[MqmError] | None:
    """An empty list needs the judge to say that there is no error. Silence gives None."""
    answer = without_thinking(text).removeprefix("Errors:").strip()
    in_our_layout = list(map(_OWN_LINE.fullmatch, answer.split("\n")))
    if all(in_our_layout):
        return [MqmError(line[3], line[2], line[1]) for line in filter(None, in_our_layout)]
    unfenced = re.sub(r"^```\w*|```$", "", answer).strip()
    return _from_json(unfenced) if unfenced.startswith("{") else _from_lines(answer)


def _from_lines(answer: str) -> list[MqmError] | None:
    errors: list[MqmError] = []
    sections: dict[str, list[str]] = {}
    severity = ""
    for raw_line in answer.split("\n"):
        line = re.sub(r"^(?:[\s#>•*`-]|\d+[.)])+", "", raw_line.replace("**", "")).strip()
        if heading := _HEADING.match(line):
            severity = heading[1].lower()
            line = (heading[2] or "").strip()
        if line:
            sections.setdefault(severity, []).append(line)
    if severity in ("critical", "major") and severity not in sections:
        return None  # the reply stops in the middle of its headings
    unsorted = sections.pop("", [])
    if any(map(_ERROR.fullmatch, unsorted)):
        return None  # an error with no severity
    if not sections:
        return [] if len(unsorted) == 1 and _NO_ERROR.fullmatch(unsorted[0].rstrip(".")) else None
    for severity, lines in sections.items():
        matches = filter(None, map(_ERROR.fullmatch, lines))
        found = [_error(severity, match) for match in matches if not _NO_ERROR.match(match[0])]
        if not found and not _NO_ERROR.match(lines[0]):
            return None  # prose in place of a list: there may be errors that cannot be counted
        errors += found
    return errors


def _error(severity: str, match: re.Match[str]) -> MqmError:
    rest = next(filter(None, match.group("dashed", "colon", "bare", "quoted")), "")
    quoted = re.match(r'["“]([^"”]*)["”]', rest)
    return MqmError(
        severity, _category(match["category"] or match["free"]), quoted[1] if quoted else rest
    )


def _category(text: str) -> str:
    return re.sub(" ?/ ?", "/", text.lower()).replace("non translation", _NON_TRANSLATION)


def _from_json(text: str) -> list[MqmError] | None:
    try:
        content = json.loads(text)
        lists = {key.lower(): value for key, value in content.get("errors", content).items()}
        if not lists.keys() & WEIGHTS.keys():
            return None
        entries = [
            (severity, entry if isinstance(entry, dict) else {"type": entry})
            for severity in WEIGHTS
            for entry in _as_list(lists.get(severity))
        ]
        errors = [
            MqmError(
                severity,
                _category(str(entry.get("type") or entry.get("category") or "other")),
                str(entry.get("span") or ""),
            )
            for severity, entry in entries
        ]
    except (ValueError, AttributeError, RecursionError):
        return None
    return [error for error in errors if not _NO_ERROR.match(error.category)]


def _as_list(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [value] if value else []
