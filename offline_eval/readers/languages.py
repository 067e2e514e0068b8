"""Language pairs as users type them: zh-en, German:English, en:pt-BR, zh-Hant:en."""

import difflib
import functools
import re

import babel
from babel.core import get_global, parse_locale

from offline_eval.dataset import Language, LanguagePair
from offline_eval.errors import InputError

_FORMS = "Write `languages` as zh-en, German:English or en:pt-BR."
_NOT_LANGUAGES = ("und", "mul", "zxx", "root")


def parse_pair(text: str) -> LanguagePair:
    sides = text.split(":") if ":" in text else text.split("-")
    if len(sides) != 2:
        raise InputError(f"Cannot tell the source from the target language in {text}. {_FORMS}")
    source, target = (_language(side.strip()) for side in sides)
    if ":" not in text and sides[1].isupper() and sides[0].islower():
        raise InputError(f"{text} looks like one language with its region. {_FORMS}")
    return LanguagePair(source, target)


def pair_in(text: str) -> str | None:
    """The one tag such as en-de that stands in a file's or a folder's name."""
    candidates = re.findall(r"(?<![A-Za-z])(?=([a-z]{2,3})[-_]([a-z]{2,3})(?![A-Za-z]))", text)
    # No three-letter aliases here: "my-run" would be Burmese to Rundi.
    pairs = {"-".join(codes) for codes in candidates if set(codes) <= _english().languages.keys()}
    return pairs.pop() if len(pairs) == 1 else None


@functools.cache
def _english() -> babel.Locale:
    return babel.Locale("en")


def _language(text: str) -> Language:
    tags = {name.casefold(): tag for tag, name in _english().languages.items()}
    language = _by_tag(text) or _by_tag(tags.get(text.casefold(), ""))
    if language:
        return language
    near = [name.title() for name in difflib.get_close_matches(text.casefold(), tags, cutoff=0.75)]
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    raise InputError(f'Unknown language "{text}".{hint} {_FORMS}')


def _by_tag(text: str) -> Language | None:
    english = _english()
    try:
        code, region, script, variant, *_ = parse_locale(text.replace("-", "_"))
    except ValueError:
        return None
    if code not in english.languages:
        code = get_global("language_aliases").get(code, code)  # deu is de
    details = [english.scripts.get(script)] * bool(script)
    details += [english.territories.get(region)] * bool(region)
    if code not in english.languages or code in _NOT_LANGUAGES or variant or None in details:
        return None
    tag = "_".join(filter(None, [code, script, region]))
    name = (
        english.languages.get(tag) or f"{english.languages[code]} ({', '.join(map(str, details))})"
    )
    return Language(name, tag.replace("_", "-"))
