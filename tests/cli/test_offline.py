import shutil

import pytest

from tests.evaluations import every_evaluation, internet_calls


def test_under_strace_no_command_opens_an_internet_socket(cli, small, pulled, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("strace is not on PATH, and this test watches system calls with it")
    pulled("minilm")
    pulled("whisper-tiny")
    for name, arguments in every_evaluation(tmp_path, small, pulled("smollm2-360m")).items():
        assert internet_calls(cli.command(*arguments), tmp_path) == [], name


def test_the_watch_sees_a_socket(cli, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("strace is not on PATH, and this test watches system calls with it")
    opening = [cli.command()[0], "-c", "import socket; socket.socket()"]
    assert internet_calls(opening, tmp_path)


def test_a_missing_encoder_names_the_command_for_a_connected_machine(cli, write):
    command = ["dispersion", "--responses", write("r.txt", "a\nb\nc"), "--embedding", "sentence"]
    assert "`offline-eval models pull minilm` on a connected" in cli(*command, code=2).stderr
