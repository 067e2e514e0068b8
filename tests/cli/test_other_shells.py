"""Where no shell expands a path, and where output goes to a file in a legacy code page."""

import json


def test_a_tilde_in_an_output_is_the_home_folder(cli, write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    cli("lint", "-s", write("s.txt", "5 cats"), "-t", write("t.txt", "6 Katzen"), "-o", "~/r.json")
    assert json.loads((tmp_path / "r.json").read_bytes())["method"] == "lint"


def test_redirected_output_holds_text_and_no_escapes(cli, write):
    files = "-s", write("s.txt", "5 cats"), "-t", write("引擎.txt", "6 Katzen")
    legacy = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}
    assert "引擎" in cli("lint", *files, env=legacy).stdout
