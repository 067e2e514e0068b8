import contextlib
import sqlite3
import stat

import pytest

from offline_eval import InputError, RunError
from offline_eval.engine.journal import Journal
from tests.scripted import said


def test_replies_come_back_bit_for_bit_from_an_owner_only_file(tmp_path):
    path = tmp_path / "journal.sqlite"
    Journal(path).commit({b"a": [0.1 + 0.2, 1e-300], b"b": ("文\n", True)})
    assert Journal(path).lookup([b"a", b"b", b"c"]) == {
        b"a": [0.1 + 0.2, 1e-300],
        b"b": ["文\n", True],
    }
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_damaged_journal_is_set_aside_whole(write):
    path = write("journal.sqlite", b"not a database" * 100)
    journal = Journal(path)
    journal.commit({b"a": [1.0]})
    (aside,) = path.parent.glob("*.damaged-*")
    assert aside.read_bytes() == b"not a database" * 100
    assert str(aside) in said(journal)[0]
    assert Journal(path).lookup([b"a"]) == {b"a": [1.0]}


def test_a_later_format_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "j").execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="later offline-eval"):
        Journal(tmp_path / "j")


def test_an_unusable_place_names_the_ways_out(write):
    with pytest.raises(RunError, match="OFFLINE_EVAL_HOME"):
        Journal(write("file", "x") / "journal.sqlite")


def test_a_fault_of_our_own_leaves_a_healthy_journal_alone(tmp_path):
    journal = Journal(tmp_path / "journal.sqlite")
    journal.commit({b"key": "text"})
    with pytest.raises(ValueError, match="invalid literal"):
        journal.lookup([b"key"], int)
    assert journal.lookup([b"key"]) == {b"key": "text"}
    assert [each.name for each in tmp_path.iterdir()] == ["journal.sqlite"]


def test_what_a_release_stored_under_its_files_outlives_a_new_compilation(tmp_path):
    journal = Journal(tmp_path / "journal.sqlite")
    with contextlib.closing(sqlite3.connect(tmp_path / "journal.sqlite")) as database, database:
        database.execute("CREATE TABLE first_build (id TEXT)")
        database.execute("INSERT INTO first_build VALUES ('first')")
    assert journal.aliases("avx2", "first") == [""]
    assert journal.aliases("avx2", "second") == ["", "second"]
    assert journal.aliases("cuda", "third") == ["third"]
