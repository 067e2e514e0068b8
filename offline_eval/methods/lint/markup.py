"""Tags and placeholders that a translation has lost, added or broken."""

import re
from collections import Counter

_TAG = re.compile(
    r"<(/?)([A-Za-z][\w:.-]*|\d{1,3})((?:\s+[\w:.-]+\s*=\s*(?:\"[^\"<]*\"|'[^'<]*'|[^\s<>\"']+))*)\s*(/?)>"
)
_FIXED_ATTRIBUTE = re.compile(r"""\b(id|href|src)\s*=\s*["']?([^"'\s>]*)""")
_PRINTF = re.compile(
    r"%%|(?<![\d%])%(?:(\d+)\$|\((\w+)\))?[-+#0]?\d*(?:\.\d+)?(?:ll?|h)?([sdifuxXr@])"
)
_DOUBLE_BRACES = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")
_URL = re.compile(r"(?:https?://|www\.)[!#-;=?-z~]+|[\w.+-]{1,64}@[\w-]+\.[\w.-]+", re.ASCII)
_ARGUMENT = re.compile(r"\s*([\w.]*)\s*(?:,\s*(\w+)[^{}]*|[:!][^{}]*)?")
_BRANCHING = ("plural", "select", "selectordinal")
_ICU = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select)")
_PLURAL_FORMS = re.compile(r"zero|one|two|few|many|other|=\d+")


def prose(text: str) -> str:
    """The text less its tags, placeholders and addresses."""
    if "<" in text:
        text = _TAG.sub(" ", text)
    if "@" in text or "://" in text or "www." in text:
        text = _URL.sub(" | ", text)
    if "%" in text:
        text = _PRINTF.sub(" | ", text)
    return _braces(text)[1] if "{" in text else text


def is_icu(text: str) -> bool:
    return bool(_ICU.search(text))


def tag_faults(source: str, translation: str) -> list[str]:
    if "<" not in source and "<" not in translation:
        return []
    wanted = _tags(source)
    found = _tags(translation)
    if faults := _differences(wanted, found, counted=not is_icu(source)):
        return faults
    return ["the tags are in a broken order"] if _nests(wanted) and not _nests(found) else []


def placeholder_faults(source: str, translation: str) -> list[str]:
    if not any(mark in text for mark in "%{}" for text in (source, translation)):
        return []
    wanted = _placeholders(source)
    found = _placeholders(translation)
    # A language has as many plural forms as it needs, and a named value may come twice.
    return _differences(wanted, found, counted=False)


def _differences(wanted: list[str], found: list[str], counted: bool) -> list[str]:
    first, second = (
        Counter(each if counted else dict.fromkeys(each, 1)) for each in (wanted, found)
    )
    lost = first - second
    added = second - first
    return [f"{each} is lost" for each in lost] + [
        each if " is " in each else f"{each} is added" for each in added
    ]


def _tags(text: str) -> list[str]:
    """With the attributes that are not translated."""
    tags = []
    for closing, name, rest, alone in _TAG.findall(text):
        attributes = "".join(f" {key}={value}" for key, value in _FIXED_ATTRIBUTE.findall(rest))
        tags.append(f"<{closing}{name}{attributes}{'' if name == 'br' else alone}>")
    return tags


def _nests(tags: list[str]) -> bool:
    names = [tag.strip("</>").split()[0] for tag in tags]
    paired = {name for name, tag in zip(names, tags, strict=True) if tag.startswith("</")}
    opened: list[str] = []
    for name, tag in zip(names, tags, strict=True):
        if tag.startswith("</"):
            if not opened or opened.pop() != name:
                return False
        elif name in paired:
            opened.append(name)
    return not opened


def _placeholders(text: str) -> list[str]:
    text = _URL.sub(" ", text)
    found = []
    unnamed = 0
    for position, name, kind in _PRINTF.findall(text):
        if name:
            found.append(f"%({name}){kind}")
        elif kind:  # "%s %d" may become "%2$d %1$s"
            unnamed += not position
            found.append(f"%{kind} (value {position or unnamed})")
    return found + _braces(text)[0]


def _braces(text: str) -> tuple[list[str], str]:
    """The arguments in braces, with those of ICU messages, and the text around them."""
    # In an ICU message, two braces open a branch and then an argument.
    doubled = [] if _ICU.search(text) else _DOUBLE_BRACES.findall(text)
    found = ["{{" + name + "}}" for name in doubled]
    parts = re.split("([{}])", _DOUBLE_BRACES.sub(" | ", text) if found else text)
    # For each open brace: None in a branch's text, or else the argument with its branches so far.
    stack: list[tuple[str, list[str]] | None] = []
    words = [parts[0]]
    for index in range(1, len(parts), 2):
        brace, after = parts[index : index + 2]
        if brace == "{" and stack and stack[-1] and stack[-1][0]:
            stack[-1][1].append((parts[index - 1].replace(",", " ").split() or [""])[-1])
            stack.append(None)
        elif brace == "{":
            match = _ARGUMENT.fullmatch(after)
            name, kind = match.groups() if match else (after.strip()[:30], None)
            found.append(
                f"{{{name}, {kind}}}" if kind else f"{{{name or f'value {len(found) + 1}'}}}"
            )
            stack.append((kind if kind in _BRANCHING else "", []))
        elif not stack:
            found.append("an unmatched }")
        elif closed := stack.pop():
            found += _branch_faults(*closed)
        if not stack or stack[-1] is None:
            words.append(after)
            found += ["#"] if stack and "#" in after else []
    return found + (["an unmatched {"] if stack else []), " | ".join(words)


def _branch_faults(kind: str, branches: list[str]) -> list[str]:
    if not kind:
        return []
    faults = [] if "other" in branches else ["the branch other is missing"]
    if kind == "select":
        return faults + [f"the branch {name}" for name in branches if name != "other"]
    return faults + [
        f"{name} is no plural form" for name in branches if not _PLURAL_FORMS.fullmatch(name)
    ]
