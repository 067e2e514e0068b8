"""A file's language by its name or its folder, as each platform has it."""

import re
from pathlib import Path
from typing import NamedTuple

from offline_eval.readers.languages import language_by_tag

_REGION = r"[-_+]r?(?:[A-Z]{2}|\d{3})|[-_](?:cn|tw|br|pt|us|gb)"
_TAG = rf"[a-z]{{2,3}}(?:[-_+][A-Z][a-z]{{3}})?(?:{_REGION})?(?:@\w+)?"
_IN_NAME = re.compile(rf"(?:^|[._-])({_TAG})(?=$|\.)")
_FOLDER = re.compile(rf"(?:values-(?:b\+)?)?({_TAG})(?:\.lproj)?")
_DEFAULT_FOLDERS = ("values", "Base.lproj")
# Most three letters are some language's code, as app, res and src are. Only these count.
_LONG_CODES = ("fil", "ast", "kab", "ckb", "yue")


class Named(NamedTuple):
    language: str | None
    # The path less its language. A file shares it with its translations.
    family: str


def named(path: Path) -> Named:
    folder = path.absolute().parent
    folder = folder.parent if folder.name == "LC_MESSAGES" else folder
    # Outside Android, "in" is a folder of inputs, and no old code for Indonesian.
    in_folder = None if folder.name == "in" else _FOLDER.fullmatch(folder.name)
    by_folder = Named(in_folder and _known(in_folder[1]), str(folder.parent / "*" / path.name))
    # These platforms never put the language into a file's name.
    if folder.name.startswith("values") or folder.suffix == ".lproj":
        has_family = by_folder.language or folder.name in _DEFAULT_FOLDERS
        return by_folder if has_family else Named(None, str(path))
    in_name = [match for match in _IN_NAME.finditer(path.stem) if _known(match[1])]
    if in_name:
        rest = path.stem[: in_name[-1].start()] + path.stem[in_name[-1].end() :]
        return Named(_known(in_name[-1][1]), str(folder / f"{rest}{path.suffix}"))
    return by_folder if by_folder.language else Named(None, str(folder / path.name))


def _known(written: str) -> str | None:
    tag = re.sub(r"[-_+]r(?=[A-Z]{2})|\+", "-", written)
    language = language_by_tag(tag)
    code = re.split("[-_@]", tag)[0]
    is_likely = len(code) == 2 or code in _LONG_CODES
    return language.tag if language and is_likely else None
