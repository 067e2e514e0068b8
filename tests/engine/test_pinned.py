"""What ties the engine to the caches that users hold."""

import contextlib
import dataclasses
import sqlite3

import pytest

from offline_eval.api.run import Run
from offline_eval.engine.build import BuildName
from offline_eval.engine.journal import journal_path
from offline_eval.engine.settings import ENGINE_VERSION
from offline_eval.values.request import Generate, Weigh, ask
from offline_eval.values.shared_options import RunOptions

WEIGHING = Weigh(ask("What is the capital of France?"), (" Paris", " the"), "The capital is", 0.005)
SAMPLE = Generate(ask("Name a fruit."), 6, temperature=1.0, seed=7)
GREEDY = Generate(WEIGHING.messages, 7)
# By engine version. If replies move, raise the version and add a row: never change one.
REPLIES = {2: ([0.9695, 0.001591], "The capital of France is Paris.")}
REPLIES[3] = REPLIES[2]  # it moved only the replies of other chat templates
REPLIES[4] = REPLIES[3]  # it moved only replies that are drawn side by side


def test_replies_under_the_first_releases_keys_go_to_the_first_build_that_asks(small, monkeypatch):
    monkeypatch.setattr("offline_eval.engine.settings.ENGINE_VERSION", 2)
    stored = {
        "097648cd090e229da5579bf52b814edcc38f6e4b343f514aef40dba78cf93c98": '["Fig", false]',
        "89dd7f05c12a50d99883e96059ec977d9b785dbe511fdd2a4728da98cd22743f": "[0.25, 0.5]",
    }
    with contextlib.closing(sqlite3.connect(journal_path())) as database, database:
        database.execute("CREATE TABLE replies (key BLOB PRIMARY KEY, reply TEXT NOT NULL)")
        database.execute("PRAGMA user_version = 1")
        rows = [(bytes.fromhex(key), reply) for key, reply in stored.items()]
        database.executemany("INSERT INTO replies VALUES (?, ?)", rows)

    def replies(build):
        monkeypatch.setattr(
            "offline_eval.engine.executors.local.build_name", lambda: BuildName(build, build)
        )
        with Run(RunOptions()) as run:
            # Another CPU may quantize the model to other bits.
            model = run.open(dataclasses.replace(run.find_models(small)[0], sha256="0" * 64))
            return list(model.weigh([WEIGHING], "")[0]), model.generate([SAMPLE], "")[0].text

    assert replies("first") == replies("first") == ([0.25, 0.5], "Fig") != replies("second")


def test_replies_move_only_with_the_engines_version(pulled):
    with Run(RunOptions()) as run:
        model = run.model(pulled("smollm2-135m-f16"))
        (weights,), (sample,) = model.weigh([WEIGHING], ""), model.generate([GREEDY], "")
    probabilities, text = REPLIES[ENGINE_VERSION]
    assert (list(weights), sample.text) == (pytest.approx(probabilities, rel=0.05), text)
