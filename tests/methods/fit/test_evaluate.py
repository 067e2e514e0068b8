import dataclasses
import json
import random
import re

import numpy as np
import pytest
from sklearn.linear_model import Ridge as TheirRidge

import offline_eval
from offline_eval import InputError
from offline_eval.api.run import Run
from offline_eval.bundle import installer
from offline_eval.bundle.create import create_bundle
from offline_eval.engine.model import Usage
from offline_eval.library.heads import read_head
from offline_eval.stats.ridge import Ridge
from tests.scripted import ScriptedModel


def script(request):
    """The states know the number in a translation, which stands for its quality."""
    if hasattr(request, "candidates"):
        return {"50": 1}
    chance = random.Random(request.text)
    return [chance.gauss(float(request.text.split()[0]) * (n % 5 == 0), 1) for n in range(48)]


@pytest.fixture(autouse=True)
def scripted(monkeypatch):
    def open_scripted(_, info):
        model = ScriptedModel(script, info.name)
        model.info, model.usage = info, Usage()
        return model

    def info(name, _):
        family, _, quantization = name.partition("-")
        facts = {"fingerprint": family, "quantization": quantization or "F16"}
        return dataclasses.replace(ScriptedModel(None, name).info, **facts)

    monkeypatch.setattr("offline_eval.api.run.chat_model", info)
    monkeypatch.setattr(Run, "open", open_scripted)


def ratings(segments=40, systems="abcd", seed=0):
    chance = random.Random(seed)
    return [
        {
            "system": system,
            "document": f"d{n // 4}",
            "source": f"Satz {n}",
            "translation": f"{quality} secret{chance.randrange(100, 999)}",
            "human": 50 + 10 * quality,
        }
        for n in range(segments)
        for system in systems
        for quality in [chance.randrange(6)]
    ]


@pytest.fixture
def fit(tmp_path):
    return lambda rows, **more: offline_eval.fit(
        rows, "m", tmp_path / "h.head", languages="de-en", **more
    )


def score(path, model="m", languages="de-en", **more):
    return offline_eval.gemba(
        model, ["x"] * 3, ["1 new", "4 new", ""], languages=languages, head=path, **more
    )


def test_without_groups_it_is_scikit_learns_ridge():
    generator = np.random.default_rng(0)
    x, y = generator.normal(size=(20, 50)), generator.normal(size=20)
    weights, bias = Ridge(x, np.arange(20), np.ones(50), 1).fit(y, np.ones(20), 3.0)
    theirs = TheirRidge(3.0).fit(x, y)
    assert (*weights, bias) == pytest.approx((*theirs.coef_, theirs.intercept_))


def test_a_head_learns_the_scale_and_holds_no_text(fit, tmp_path):
    result, path = fit(ratings()), tmp_path / "h.head"
    assert result.summary[0]["tau_b"] > 0.8
    assert result.verdict[1].startswith("It is better than the prompted score, constant, length")
    assert (result.settings["unit"], "secret" in path.read_text()) == ("document", False)
    assert json.loads(path.read_bytes())["held_out"][0]["tau_b"] == result.summary[0]["tau_b"]
    scored = score(path)
    assert [item["score"] for item in scored.items] == pytest.approx([60, 90, 50], abs=9)
    assert scored.signature.startswith("Fitted-rating[noref]|")
    assert f"head={result.settings['head_hash']}" in scored.signature


@pytest.mark.parametrize("systems", ["abcd", "a"])
def test_shuffled_ratings_teach_nothing_and_gemba_says_so(fit, tmp_path, systems):
    rows = ratings(60, systems)
    assert "learned nothing" not in fit(rows).verdict[0]
    shuffled = random.Random(0).sample([row["human"] for row in rows], len(rows))
    result = fit([row | {"human": human} for row, human in zip(rows, shuffled, strict=True)])
    assert result.verdict[0].startswith("The head learned nothing")
    assert "learned nothing" in " ".join(score(tmp_path / "h.head").verdict)


def test_what_only_tells_documents_apart_earns_no_credit(fit, monkeypatch):
    def document_only(request):
        chance = random.Random(int(re.search(r"\d+", request.reply_start)[0]) // 4)
        return [chance.gauss(0, 1) for _ in range(48)]

    monkeypatch.setattr(
        ScriptedModel, "_reply", lambda _, requests: list(map(document_only, requests))
    )
    rows = [row | {"human": random.Random(row["document"]).random()} for row in ratings(80, "a")]
    leaky = [{key: row[key] for key in row if key != "document"} for row in rows]
    assert (
        fit(leaky, prompted=False).summary[0]["tau_b"]
        > 0.5
        > 2 * fit(rows, prompted=False).summary[0]["tau_b"]
    )


def test_few_ratings_only_adjust_a_shipped_head(fit, tmp_path, monkeypatch):
    fit(ratings(100))
    shipped, few = read_head(tmp_path / "h.head"), ratings(10, "ab", seed=1)
    alone = fit(few).summary[0]["tau_b"]
    monkeypatch.setattr("offline_eval.api.trust.shipped_head", lambda *_: shipped)
    result = fit(few)
    assert result.summary[1]["metric"] == "the shipped head"
    assert result.summary[0]["tau_b"] > max(alone, 0.8)


def test_penalties_can_be_turned_around(fit, tmp_path):
    fit([row | {"human": 100 - row["human"]} for row in ratings()], lower_is_better=True)
    worse, better, _ = (item["score"] for item in score(tmp_path / "h.head").items)
    assert -50 <= worse < better <= 0


def test_a_head_knows_its_model_its_quantization_and_its_languages(fit, tmp_path):
    fit(ratings())
    path = tmp_path / "h.head"
    assert not any("head" in sentence for sentence in score(path).verdict)
    assert "scores on Q4_0 may differ" in " ".join(score(path, "m-Q4_0").verdict)
    assert "ratings of fr-en" in " ".join(score(path, languages="fr-en").verdict)
    with pytest.raises(InputError, match="other is another model"):
        score(path, "other")
    with pytest.raises(InputError, match="No head is shipped for m"):
        score(None, scoring="fitted")
    with pytest.raises(InputError, match="its own prompt"):
        score(path, prompt="da")
    path.write_text(path.read_text().replace('"format": 3', '"format": 4'))
    with pytest.raises(InputError, match="later offline-eval"):
        score(path)


def test_a_head_with_a_reference_refuses_a_segment_without(fit, tmp_path):
    fit([row | {"reference": "ref"} for row in ratings()])
    with pytest.raises(InputError, match="none for segment 2"):
        score(tmp_path / "h.head", reference=["r", "", "r"])


def test_a_bundle_carries_a_head(fit, tmp_path, home, monkeypatch):
    fit(ratings())
    expected = score(tmp_path / "h.head").items
    create_bundle(tmp_path / "b.bundle", [], None, lambda _: None, [tmp_path / "h.head"])
    installer.install(tmp_path / "b.bundle", home, None, lambda _: None)
    monkeypatch.chdir(home)
    assert score("h.head").items == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ratings(9), "too few"),
        ([row | {"human": 1} for row in ratings()], "All ratings are the same"),
        (
            [*ratings(), ratings()[0] | {"system": "z", "human": "good"}],
            "row 161: the human rating",
        ),
    ],
)
def test_unusable_ratings_are_refused(fit, rows, message):
    with pytest.raises(InputError, match=message):
        fit(rows)
