"""In each kind of project, nothing can be damaged or go missing while the gate passes."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import offline_eval
from tests.readers.localization.kinds import KINDS, TABLES, WORDS, files_of, saved

pytestmark = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
LANGUAGES = st.lists(st.sampled_from(list(WORDS)[1:]), min_size=1, max_size=3, unique=True)
few = settings(max_examples=10)


def passes(files, folders):
    folder = saved(files, folders.mktemp("app"))
    try:
        return offline_eval.lint(data=folder, fail_on_findings=True).gate["passes"]
    except offline_eval.InputError:
        return False


@few
@given(LANGUAGES, st.data())
def test_each_file_has_a_role_and_each_key_an_outcome(tmp_path_factory, kind, languages, data):
    dropped = data.draw(st.sets(st.tuples(st.sampled_from(languages), st.sampled_from(TABLES))))

    def less_a_key(language, table, texts):
        return dict(list(texts.items())[(language, table) in dropped :])

    files = files_of(kind, languages, less_a_key)
    folder = saved(files.values(), tmp_path_factory.mktemp("app"))
    result = offline_eval.triage(folder, fail_on_review=True)
    assert {each["file"]: each["role"] for each in result.run["files"]} == {
        path: "source" if language == "en" else "checked"
        for (language, _), (path, _) in files.items()
    }
    outcomes = Counter((item["languages"], item["id"].split("|")[0]) for item in result.items)
    assert (len(outcomes), set(outcomes.values())) == (6 * len(languages), {1})
    assert sum(row["review"] for row in result.summary) == len(dropped)
    assert result.gate["passes"] == (not dropped)


@few
@given(LANGUAGES, st.data())
def test_damage_in_any_file_fails_the_gate(tmp_path_factory, kind, languages, data):
    place = data.draw(st.tuples(st.sampled_from(languages), st.sampled_from(TABLES)))
    cut = data.draw(st.integers(0, len(kind.placeholder) - 1))
    shortened = kind.placeholder[:cut] + kind.placeholder[cut + 1 :].lstrip()
    damages = [(kind.placeholder, ""), ("</b>", ""), ("<b>", "<i>"), ("275", "257")]
    if kind.placeholder[cut] != " ":
        damages.append((kind.placeholder, shortened))
    old, new = data.draw(st.sampled_from(damages))

    def damaged(language, table, texts):
        is_chosen = (language, table) == place
        return {key: text.replace(old, new) if is_chosen else text for key, text in texts.items()}

    assert not passes(files_of(kind, languages, damaged).values(), tmp_path_factory)


@few
@given(LANGUAGES, st.data())
def test_a_removed_file_fails_the_gate(tmp_path_factory, kind, languages, data):
    files = files_of(kind, languages)
    path, _ = files.pop(data.draw(st.tuples(st.sampled_from(languages), st.sampled_from(TABLES))))
    # An extension has one file for each language, so its folder stays behind.
    assert not passes([*files.values(), (f"{path}.txt", "")], tmp_path_factory)


@few
@given(LANGUAGES, st.sampled_from(["zz", "german", "de_old", "qqx", "x1"]))
def test_a_language_under_an_unknown_name_fails_the_gate(tmp_path_factory, kind, languages, name):
    files = files_of(kind, languages)
    for table in TABLES:
        renamed = kind.path.format(code=kind.code(name), table=table)
        files[languages[0], table] = renamed, files[languages[0], table][1]
    assert not passes(files.values(), tmp_path_factory)
