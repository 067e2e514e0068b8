"""Every view gives the same verdict, and names and order play no part in it."""

import contextlib
import html
import io
import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import offline_eval
from offline_eval.cli.evaluating import evaluate
from offline_eval.cli.parameters import Output
from offline_eval.comparison.options import ShowOptions
from offline_eval.comparison.table import METHODS
from offline_eval.methods.qa.evaluate import grade
from offline_eval.methods.qa.result import QaSettings
from offline_eval.render.views.table import VIEWS
from offline_eval.results.record import model_facts
from offline_eval.values.questions import Prediction, Question
from tests.scripted import ScriptedModel, concluded, gemba, hypotheses, judge, translation_in

SIZE = 12
# Runs of one value give clear wins, ties, and subjects that share no item.
_RUNS = st.tuples(
    st.sampled_from([None, 0, 1, 3]), st.sampled_from([None, 0, 1, 3]), st.integers(0, SIZE)
)
_WINNER = re.compile(r"(\w+) (?:is best|answers most firmly)")
_SCORES = st.one_of(
    _RUNS.map(lambda run: [run[0]] * run[2] + [run[1]] * (SIZE - run[2])),
    st.lists(st.sampled_from([None, 0, 1, 2, 3]), min_size=SIZE, max_size=SIZE),
).filter(lambda scores: SIZE - scores.count(None) >= 3)


def given_items(scores):
    return [(s, n, x) for s, own in scores.items() for n, x in enumerate(own) if x is not None]


def table(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def of_gemba(scores, _):
    return gemba(judge(translation_in, scoring="paper"), hypotheses(**scores))


def of_choice(scores, folder):
    question = {"options": ["y", "n"], "answer": "y"}
    rows = [
        question | {"model": s, "question": f"Q{n}", "response": "BA"[x > 0]}
        for s, n, x in given_items(scores)
    ]
    return offline_eval.choice(responses=table(folder / "c.jsonl", rows))


def of_grade(scores, _):
    grader = ScriptedModel(None)
    rows = [
        Prediction(Question(row, f"Q{n}", ("y",)), s, "y" if x else "")
        for row, (s, n, x) in enumerate(given_items(scores), 1)
    ]
    return concluded(grade(rows, grader, QaSettings(judge=model_facts(grader.info))))


def of_dispersion(scores, folder):
    rows = [
        {"model": s, "response": "abcdefghijkl"[n % (2 + 3 * x)] * 5}
        for s, n, x in given_items(scores)
    ]
    return offline_eval.dispersion(responses=table(folder / "d.jsonl", rows))


def of_meta(scores, folder):
    def file(name, gaps):
        path = folder / f"{name}.seg.score"
        path.write_text("".join(f"x\t{gap}\n" for gap in gaps) + "y\t1\n" * SIZE)
        return path

    human = file("people", [2] * (SIZE - 1) + [1])
    return offline_eval.meta(human, [file(name, [3, *own[1:]]) for name, own in scores.items()])


def first_words(result, folder):
    """As the terminal, the Markdown export and the report show them."""
    count = len(result.verdict)
    with contextlib.redirect_stdout(io.StringIO()) as terminal:
        evaluate("show", ShowOptions(result), Output())
    yield terminal.getvalue().splitlines()[:count]
    offline_eval.export(result, folder / "r.md")
    blocks = MarkdownIt().parse((folder / "r.md").read_text("utf-8"))
    yield ["".join(part.content for part in b.children) for b in blocks if b.children][:count]
    offline_eval.report(result, folder / "r.html")
    yield [
        html.unescape(x)
        for x in re.findall("<li>(.*?)</li>", (folder / "r.html").read_text("utf-8"))
    ][:count]


def marks(result, names):
    """The first ranking of the result's comparison, with each subject's first name."""
    cells = result.cells
    return {names.get(name, name): cell["mark"] for name, cell in cells.items()}


@pytest.mark.parametrize("method", [of_gemba, of_choice, of_grade, of_dispersion, of_meta])
@settings(max_examples=25)
@given(drawn=st.lists(_SCORES, min_size=2, max_size=3))
@pytest.mark.lengthy
def test_one_verdict_whatever_the_view_the_names_and_the_order(method, drawn):
    scores = dict(zip(["ant", "bee", "cow"], drawn, strict=False))
    names = dict(zip(["zebu", "yak", "xerus"], scores, strict=False))
    renamed = {new: scores[old] for new, old in reversed(names.items())}
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr("offline_eval.render.formats.plots.svg", lambda *_: "")  # for speed
        result, other = method(scores, Path(folder)), method(renamed, Path(folder))
        assert list(first_words(result, Path(folder))) == [result.verdict] * 3
    compared = offline_eval.compare(result)
    if method is not of_dispersion:  # there the first column is of whichever model comes first
        assert marks(compared, {}) == marks(offline_eval.compare(other), names)
    best = _WINNER.findall(" ".join(result.verdict))
    assert best == [names[name] for name in _WINNER.findall(" ".join(other.verdict))]
    if method is not of_meta:  # there `compare` ranks the baselines too
        own = marks(result, {})
        assert own == marks(other, names)
        assert best == [name for name, mark in own.items() if mark == "best"]
        assert marks(compared, {}).items() <= own.items()


def test_each_method_is_in_each_table():
    assert METHODS.keys() == VIEWS.keys()
    functions = {name.replace("_", "-") for name in offline_eval.__all__ if name.islower()}
    others = {"--version--", "export", "load", "show", "parse-gemba-answer"}
    assert functions - others == VIEWS.keys() - {"dry-run"}


def test_no_table_calls_the_lowest_dispersion_best(tmp_path):
    rows = [
        {"model": model, "response": "abcdefghijkl"[n % kinds] * 5}
        for model, kinds in {"narrow": 4, "wide": 12}.items()
        for n in range(120)
    ]
    result = offline_eval.dispersion(responses=table(tmp_path / "d.jsonl", rows))
    for shown in (result, offline_eval.compare([result])):
        offline_eval.export(shown, tmp_path / "r.md")
        lines = (tmp_path / "r.md").read_text("utf-8").splitlines()
        tables = "\n".join(line for line in lines if line.startswith("|"))
        assert re.search(r"narrow .*firmest", tables)
        assert re.search(r"wide .*less firm", tables)
        assert not re.search("best|worse", tables)
