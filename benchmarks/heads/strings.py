"""Rows of interface strings: each published one, beside versions of it that are wrong."""

import random
import tomllib
from collections.abc import Iterator
from pathlib import Path

from benchmarks.heads.near_misses import changed_source, most_alike
from benchmarks.heads.published import String, published
from offline_eval.readers.languages import parse_pair
from offline_eval.values.ratings import Rated, RatedSet
from offline_eval.values.request import stable_seed
from offline_eval.values.translations import Hypothesis

# Each project's languages, and the strings to take from each. Polish is left out for the test.
FITTED = {
    "django": ("de fr es it ru uk cs tr ja zh ko ar", 45),
    "flutter-gallery": ("de fr es nl ru uk tr zh ko ar hi", 40),
    "localsend": ("de fr it ru uk tr zh ko", 50),
    "symfony-validator": ("de fr es ru ja zh el", 16),
}
TESTED = {"gnome-calculator": ("de ru ja pl", 50), "fossify-calculator": ("de fr zh pl", 30)}
RIGHT = "right"
MAJOR_ERROR = -7.0
UNTRANSLATED = -25.0
# Made-up errors are easier than real ones, and must not rule the fit.
_WEIGHT = 0.3
_SENTENCE_WORDS = 4
_WRITTEN = tomllib.loads(Path(__file__).with_name("written.toml").read_text("utf-8"))


def fitted_strings(data: Path) -> list[RatedSet]:
    return [*_project_sets(data, FITTED, fitting=True), *_kept_as_they_are(), *senses("fitted")]


def tested_strings(data: Path) -> list[RatedSet]:
    return list(_project_sets(data, TESTED, fitting=False))


def senses(part: str) -> list[RatedSet]:
    """Words with two meanings, where only the note tells which translation is right."""
    sets = []
    for language in ("de", "fr", "es"):
        rows = []
        for index, word in enumerate(_WRITTEN[part]):
            for sense, note in enumerate(word["notes"]):
                for other, translation in enumerate(word[language]):
                    string = String(word["source"], translation, note)
                    kind = RIGHT if other == sense else "other sense"
                    rows.append(_row(string, 2 * index + sense + 1, kind, word["source"]))
        sets.append(RatedSet(parse_pair(f"en-{language}"), rows))
    return sets


def _project_sets(data: Path, projects: dict, fitting: bool) -> Iterator[RatedSet]:
    for project, (languages, count) in projects.items():
        for language in languages.split():
            chance = random.Random(stable_seed(project, language))
            pool = published(data, project, language)
            # Published files also hold sentences that nobody has translated.
            pool = [s for s in pool if s.source != s.translation or not _is_sentence(s.source)]
            rows = []
            for number, string in enumerate(_sample(pool, count, chance, fitting), 1):
                if chance.random() < 0.7:
                    string = string._replace(note=None)
                versions = _versions(string, pool, chance, fitting)
                rows += [_row(text, number, kind, project) for kind, text in versions]
            yield RatedSet(parse_pair(f"en-{language}"), rows)


def _sample(pool: list[String], count: int, chance: random.Random, fitting: bool) -> list[String]:
    """For fitting, what is rare and telling comes first: plurals, and what can be turned around."""
    shuffled = chance.sample(pool, len(pool))
    if not fitting:
        return shuffled[:count]
    plurals = [each for each in shuffled if "plural," in each.source][:2]
    changeable = [each for each in shuffled if changed_source(each.source, chance)][: count // 2]
    return list(dict.fromkeys(plurals + changeable + shuffled))[:count]


def _versions(
    string: String, pool: list[String], chance: random.Random, fitting: bool
) -> Iterator[tuple[str, String]]:
    yield RIGHT, string
    if other := most_alike(string, pool):
        yield "another string's", string._replace(translation=other.translation)
    if source := changed_source(string.source, chance):
        yield "changed source", string._replace(source=source)
    share = 0.25 if _is_sentence(string.source) else 0.08
    is_copy = string.source.casefold() == string.translation.casefold()
    if chance.random() < share and not is_copy and (fitting or _is_sentence(string.source)):
        yield "untranslated", string._replace(translation=string.source)


def _kept_as_they_are() -> Iterator[RatedSet]:
    names = [String(name, name) for name in _WRITTEN["kept"]]
    for language in ("de", "fr", "es", "it", "nl", "ru", "tr", "ja"):
        chance = random.Random(stable_seed("kept", language))
        rows = []
        for number, name in enumerate([names[0], *chance.sample(names[1:], 9)], 1):
            wrong = name._replace(translation=most_alike(name, names).translation)
            rows.append(_row(name, number, RIGHT, "kept"))
            rows.append(_row(wrong, number, "another string's", "kept"))
        yield RatedSet(parse_pair(f"en-{language}"), rows)


def _row(string: String, number: int, kind: str, project: str) -> Rated:
    hypothesis = Hypothesis(kind, number, string.source, string.translation, note=string.note)
    if kind == RIGHT:
        return Rated(hypothesis, 0.0, project, derived=True, weight=_WEIGHT)
    is_whole_sentence = kind == "untranslated" and _is_sentence(string.source)
    rating = UNTRANSLATED if is_whole_sentence else MAJOR_ERROR
    return Rated(hypothesis, rating, project, derived=True, weight=_WEIGHT)


def _is_sentence(text: str) -> bool:
    return len(text.split()) >= _SENTENCE_WORDS
