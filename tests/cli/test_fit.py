"""`fit` and `gemba --scoring fitted`, with real models."""

import itertools
import json
import random

import pytest

import offline_eval
from offline_eval.library.find import chat_model

ANIMALS = {"Hund": "dog", "Vogel": "bird", "Fisch": "fish", "Hase": "hare"}
STATES = {"alt": "old", "klein": "small", "müde": "tired", "krank": "ill"}


def rows():
    for (tier, animal), (wie, state) in itertools.product(ANIMALS.items(), STATES.items()):
        source = f"Der {tier} ist {wie}."
        versions = {
            "good": (f"The {animal} is {state}.", 0),
            "mixed": (f"{state} the is {animal}.", -5),
            "copy": (source, -25),
        }
        for system, (text, human) in versions.items():
            yield {"system": system, "source": source, "translation": text, "human": human}


def test_fit_refit_and_score(cli, small, pulled, write, tmp_path):
    table, head = write("de-en.jsonl", "\n".join(map(json.dumps, rows()))), tmp_path / "my.head"
    options = ["-m", small, "-o", head, "--no-prompted"]
    planned = cli.json("fit", table, *options, "--dry-run")["summary"][0]
    assert not head.exists()
    fitted = cli.json("fit", table, *options)
    assert fitted["run"]["tokens_decoded"] == planned["prompt_tokens"]
    assert fitted["summary"][0]["acc_eq"] > 0.9
    humans = random.Random(0).sample([row["human"] for row in rows()], 48)
    shuffled = [row | {"human": human} for row, human in zip(rows(), humans, strict=True)]
    again = offline_eval.fit(
        shuffled, small, tmp_path / "no.head", languages="de-en", prompted=False
    )
    assert (again.run["tokens_decoded"], "learned nothing" in again.verdict[0]) == (0, True)

    source, good = write("s.de", "Der Bär ist groß."), write("good.en", "The bear is big.")
    scoring = ["gemba", "-l", "de-en", "-s", source, "-t", source, good, "--head", head]
    first, second = cli.json(*scoring, "-m", small)["summary"]
    assert (first["system"], first["score"] > -5 > second["score"]) == ("good", True)
    other = cli(*scoring, "-m", pulled("smollm2-135m-f16")).stdout
    assert "scores on F16 may differ" in other
    assert "not the paper's GEMBA" in " ".join(other.split())
    assert "another model" in cli(*scoring, "-m", pulled("smollm2-360m"), code=2).stderr


def test_the_fingerprint_is_that_of_the_checkpoint(small, pulled):
    names = small, pulled("smollm2-135m-f16"), pulled("smollm2-360m")
    first, same, other = (chat_model(name).fingerprint for name in names)
    assert "" != first == same != other


@pytest.mark.slow
@pytest.mark.parametrize("reference", ["reference.en", None])
def test_the_shipped_heads_order_the_examples(pulled, examples, reference):
    systems = [examples / name for name in ("garbled.en", "careful.en", "source.de")]
    texts = examples / "source.de", systems, reference and examples / reference
    result = offline_eval.gemba(pulled("smollm3-3b"), *texts, languages="de-en", scoring="fitted")
    best, *others = result.summary
    assert best["system"] == "careful"
    assert all(row["score"] < best["score"] - 2 for row in others)
    assert not any("head" in sentence for sentence in result.verdict)
    # Its marks were not shown to hold in this pair.
    assert not any(item["spans"] for item in result.items)


@pytest.mark.slow
def test_the_shipped_head_marks_only_in_a_translation_that_it_doubts(pulled):
    source = "The committee approved the new budget for the city's schools on Tuesday."
    right = "Der Ausschuss hat am Dienstag den neuen Haushalt für die Schulen der Stadt gebilligt."
    wrong = right.replace("Haushalt", "Kühlschrank").replace("gebilligt", "gebacken")
    systems = {"right": [right], "wrong": [wrong]}
    result = offline_eval.gemba(pulled("smollm3-3b"), [source], systems, languages="en-de")
    spans = {item["system"]: item["spans"] for item in result.items}
    assert spans["right"] == []
    assert "Kühlschrank" in " ".join(wrong[each["start"] : each["end"]] for each in spans["wrong"])
