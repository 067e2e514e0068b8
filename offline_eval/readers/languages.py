"""Language pairs as users type them: zh-en, German:English, en:pt-BR, zh-Hant:en."""

import difflib
import functools
import re

import babel
from babel.core import get_global, parse_locale
from babel.languages import get_official_languages

from offline_eval.errors import InputError
from offline_eval.results.notice import Notice, quoting, warning
from offline_eval.text.locales import same_language
from offline_eval.text.names import short_hash
from offline_eval.values.translations import Language, LanguagePair

_FORMS = "Write `languages` as zh-en, German:English or en:pt-BR."
_NOT_LANGUAGES = ("und", "mul", "zxx", "root")
_SCRIPTS = {"latin": "Latn", "Latn": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva"}
_SCRIPT_MODIFIER = re.compile(rf"^([a-z]+)((?:_[A-Z]+)?)@({'|'.join(_SCRIPTS)})$")
_VARIANT = re.compile(r"(?<=^[a-z]{2})(?:_(?:valencia|tarask|19\d\d))$|(?<=_[A-Z]{2})_\w{5,8}$")
_OWN_NAME = re.compile(r"(?:([a-z]{2,3})=)?([^\W\d_][^=\n{}]{0,59})")
_TAG = r"([a-z]{2,3})((?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Z]{2}|\d{3}))?)"
_PAIR = re.compile(rf"(?<![A-Za-z])(?={_TAG}[-_]{_TAG}(?![A-Za-z\d]))")
_PLAIN_PAIR = re.compile(r"(?<![A-Za-z])(?=([a-z]{2,3})()[-_]([a-z]{2,3})()(?![A-Za-z]))")


def parse_pair(text: str, notices: list[Notice] | None = None) -> LanguagePair:
    notices = [] if notices is None else notices
    sides = [side.strip() for side in text.split(":" if ":" in text else "-")]
    if len(sides) != 2:
        raise InputError(f"Cannot tell the source from the target language in {text}. {_FORMS}")
    is_region = sides[1].isupper() or sides[1] in _english().scripts
    if ":" not in text and is_region and sides[0].islower():
        raise InputError(f"{text} looks like one language with its region or script. {_FORMS}")
    source, target = (_language(side, notices) for side in sides)
    return LanguagePair(source, target)


def typed_pair(text: str, notices: list[Notice]) -> LanguagePair:
    """As a person wrote it, who may have meant one language with its region."""
    pair = parse_pair(text, notices)
    if may_be_one_language(text):
        source, target = (side.strip() for side in text.split("-"))
        raise InputError(
            f"{text} could be one language with its region, or {pair.source.name} to "
            f"{pair.target.name}. Write the pair with a colon: en:{source}-{target.upper()} or "
            f"{source}:{target}."
        )
    return pair


def may_be_one_language(text: str) -> bool:
    """As pt-br may. `text` is a pair that can be read."""
    if ":" in text:
        return False
    source, target = parse_pair(text)
    spoken = get_official_languages(text.partition("-")[2].strip().upper(), de_facto=True)
    return source != target and source.tag in (tag[:2] for tag in spoken)


def agree(first: LanguagePair | None, second: LanguagePair | None) -> bool:
    if first is None or second is None:
        return True
    return all(same_language(a.tag, b.tag) for a, b in zip(first, second, strict=True))


def check_agree(stated: LanguagePair | None, given: LanguagePair | None, place: object) -> None:
    if stated and given and not agree(stated, given):
        raise InputError(
            f"{place} is {stated.tag}, and `languages` says {given.tag}. Drop `languages`, "
            "or mend what the file states."
        )


def pair_in(text: str) -> str | None:
    """The one tag such as en-de or en-sr_Latn that stands in a file's or a folder's name."""
    pairs = set()
    for source, before, target, after in _PAIR.findall(text) or _PLAIN_PAIR.findall(text):
        # No three-letter aliases here: "my-run" would be Burmese to Rundi.
        if {source, target} <= _english().languages.keys():
            # In "en-de-DA", the last part is a metric's name.
            sides = [
                language_by_tag(code + more) or language_by_tag(code)
                for code, more in ((source, before), (target, after))
            ]
            if sides[0] and sides[1]:
                pairs.add(LanguagePair(sides[0], sides[1]).tag)
    return pairs.pop() if len(pairs) == 1 else None


@functools.cache
def _english() -> babel.Locale:
    return babel.Locale("en")


@functools.cache
def _tags() -> dict[str, str]:
    return {name.casefold(): tag for tag, name in _english().languages.items()}


def language_named(text: str) -> Language | None:
    """By its tag, or its English name."""
    return language_by_tag(text) or language_by_tag(_tags().get(text.casefold(), ""))


def _language(text: str, notices: list[Notice]) -> Language:
    if language := language_named(text):
        return language
    if code := re.fullmatch(r"([a-z]{3})(?:[-_]([A-Z][a-z]{3}))?", text):
        script = _english().scripts.get(code[2] or "")
        nameless = f"The code {code[1]} has no name here, so the judge is told only the code."
        advice = f"To tell it more, write the language as {code[1]}=NAME."
        notices.append(warning(nameless, advice))
        return Language(f"{code[1]} ({script})" if script else code[1], text.replace("_", "-"))
    named = _OWN_NAME.fullmatch(text)
    near = difflib.get_close_matches(text.casefold(), _tags(), cutoff=0.9)
    if named and (named[1] or not (near or re.fullmatch(r"[A-Za-z]{1,2}([-_].*)?", text))):
        if not named[1]:
            unknown = f'"{text}" is no language known here. The judge gets it as typed.'
            notices.append(quoting("note", None, unknown))
        # The tag is public, and the name may not be.
        return Language(named[2], f"{named[1] or 'und'}-x-{short_hash(named[2])}")
    hint = f" Did you mean {near[0].title()}? If not, write it as und={text}." if near else ""
    raise InputError(f'Unknown language "{text}".{hint} {_FORMS}')


def language_by_tag(text: str) -> Language | None:
    english = _english()
    # gettext writes sr@latin and de_DE.UTF-8. A variant, as in ca-ES-valencia, is left out.
    text = _SCRIPT_MODIFIER.sub(lambda m: f"{m[1]}_{_SCRIPTS[m[3]]}{m[2]}", text)
    try:
        code, region, script, variant, *_ = parse_locale(_VARIANT.sub("", text.replace("-", "_")))
    except ValueError:
        return None
    if code not in english.languages:
        code = get_global("language_aliases").get(code, code)  # deu is de
    details = []
    if script:
        details.append(english.scripts.get(script))
    if region:
        details.append(english.territories.get(region))
    if code not in english.languages or code in _NOT_LANGUAGES or variant or None in details:
        return None
    tag = "_".join(filter(None, [code, script, region]))
    name = (
        english.languages.get(tag) or f"{english.languages[code]} ({', '.join(map(str, details))})"
    )
    return Language(name, tag.replace("_", "-"))
