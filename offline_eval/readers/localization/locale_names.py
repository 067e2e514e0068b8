"""Which language a folder's or a file's name stands for. CLDR says which there are."""

import functools
import re
from typing import NamedTuple

import babel
from babel import localedata
from babel.core import get_global

_SCRIPTS = {"latin": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva", "chs": "Hans", "cht": "Hant"}
# Beside CLDR's variants. Crowdin writes sr-SP, es-EM and tlh-AA, and also kab-KAB.
_VARIANTS = ("formal", "informal", "mac", "sp", "em", "aa")
# Apps ship these groups of languages, which CLDR does not list.
_GROUPS = ("ber", "nah", "son")
_NO_LANGUAGES = ("und", "mul", "zxx")
_ANDROID_QUALIFIER = re.compile(
    r"m[cn]c\d+|ld(?:rtl|ltr)|(?:sw|w|h)\d+dp|small|normal|x?large|(?:not)?(?:long|round|night)"
    r"|(?:no)?widecg|(?:high|low)dr|port|land|square|car|desk|television|appliance|watch|vrheadset"
    r"|\w+dpi|notouch|finger|stylus|(?:keys|nav)(?:exposed|hidden|soft)|no(?:keys|nav)|qwerty|12key"
    r"|dpad|trackball|wheel|feminine|masculine|neuter|\d+x\d+|v\d+"
)
_OLD_APPLE_NAMES = {"English": "en", "French": "fr", "German": "de", "Japanese": "ja"}
_OLD_APPLE_NAMES |= {"Spanish": "es", "Italian": "it", "Dutch": "nl"}
_DEFAULT_NAMES = ("base", "default", "root", "source", "template", "templates")


class Locale(NamedTuple):
    # Empty for the platform's default, which holds the source.
    tag: str
    # What else tells it from its language's other files, such as "formal" or "land".
    variant: str = ""


DEFAULT = Locale("")


@functools.cache
def locale_named(written: str) -> Locale | None:
    """None for a name that is not known."""
    if written.endswith(".lproj"):
        name = written.removesuffix(".lproj")
        return locale_named(_OLD_APPLE_NAMES.get(name, name))
    if is_android_folder(written):
        return _android_locale(written.split("-")[1:])
    return DEFAULT if written.lower() in _DEFAULT_NAMES else _parsed(written)


@functools.cache
def is_surely_language(written: str) -> bool:
    """Most three letters are some language's code, as app, res and src are."""
    code = re.split("[-_@.]", written.lower())[0]
    is_common = code in _english().languages and (len(code) == 2 or localedata.exists(code))
    return is_common and locale_named(written) not in (None, DEFAULT)


def is_android_folder(name: str) -> bool:
    return name == "values" or name.startswith("values-")


def is_platform_folder(name: str) -> bool:
    """Android and Apple never put the language anywhere else."""
    return is_android_folder(name) or name.endswith(".lproj")


def _android_locale(parts: list[str]) -> Locale | None:
    qualifiers = [part for part in parts if _ANDROID_QUALIFIER.fullmatch(part)]
    written = "-".join(part.removeprefix("b+") for part in parts if part not in qualifiers)
    locale = _parsed(re.sub(r"-r(?=[A-Za-z]{2}$)", "-", written)) if written else DEFAULT
    return locale and Locale(locale.tag, "-".join(filter(None, [locale.variant, *qualifiers])))


def _parsed(written: str) -> Locale | None:
    english = _english()
    # gettext writes de_DE.UTF-8 and sr@latin.
    name, _, modifier = re.sub(r"(?i)\.utf-?8", "", written).lower().partition("@")
    code, *parts = re.split("[-_+]", name)
    if code not in english.languages:
        code, *more = get_global("language_aliases").get(code, code).lower().split("_")
        parts = parts or more
    is_known = code in english.languages or code in get_global("likely_subtags") or code in _GROUPS
    if code in _NO_LANGUAGES or not is_known:
        return None
    script = _SCRIPTS.get(modifier, "")
    region = ""
    variants = [modifier] if modifier and not script else []
    for part in parts:
        if not script and (part.title() in english.scripts or part in _SCRIPTS):
            script = _SCRIPTS.get(part, part.title())
        elif not region and part.upper() in english.territories and code in english.languages:
            region = part.upper()
        elif _is_variant(part) or part == code:
            variants.append(part)
        else:
            return None
    return Locale("-".join(filter(None, [code, script, region])), "-".join(variants))


def _is_variant(part: str) -> bool:
    english = _english()
    known = (english.variants, english.territories, get_global("territory_aliases"))
    return part in _VARIANTS or any(part.upper() in each for each in known)


@functools.cache
def _english() -> babel.Locale:
    return babel.Locale("en")
