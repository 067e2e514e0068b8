import pytest

EMBEDDINGS = ["rss", "rss-semantic", "sentence"]


def test_two_models_with_every_embedding(cli, small, pulled):
    pulled("minilm")
    models = ["-m", small, "-m", pulled("smollm2-360m"), "--topic", "music"]
    command = ["dispersion", *models, "-n", "10", "--max-tokens", "6"]
    result = cli.json(*command, *(f"--embedding={name}" for name in EMBEDDINGS))
    assert [row["embedding"] for row in result["summary"]] == sorted(EMBEDDINGS * 2)
    assert all(1 <= row["dispersion"] <= 9 for row in result["summary"])
    assert len(result["items"]) == 20
    assert "encoder:minilm" in result["signature"]
    done = cli(*command, "-v")
    assert 'on "music": ' in done.stdout.splitlines()[0]
    assert " 0 tokens decoded" in done.stderr


def test_a_question_is_asked_as_typed_and_the_seed_matters(cli, small):
    command = [
        "dispersion",
        "-m",
        small,
        "--question",
        "Best {thing}?",
        "-n",
        "4",
        "--max-tokens",
        "4",
    ]
    first, other = cli.json(*command), cli.json(*command, "--seed", "1")
    assert list(first["settings"]["questions"].values()) == ["Best {thing}?"]
    assert first["items"] != other["items"]
    assert first["items"] != cli.json(*command, "--raw")["items"]


def test_given_responses_need_no_model_and_long_ones_are_not_cut_in_silence(cli, write, pulled):
    path = write("mine.txt", "Jazz\nRock\nJazz\n" + "very " * 400)
    result = cli.json("dispersion", "--responses", path, "--no-center")
    assert (result["summary"][0]["model"], result["summary"][0]["distinct"]) == ("mine", 3)
    assert "center:no" in result["signature"]
    encoder = ["--embedding", "sentence", "--encoder", pulled("minilm")]
    assert "longer than the encoder" in cli("dispersion", "--responses", path, *encoder).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--topic"),
        (["--topic", "a", "-n", "2"], "from 3 to"),
        (["--topic", "a", "--embedding", "sentence"], "models pull minilm"),
        (["--topic", "a", "--embedding", "bag"], "rss-semantic"),
        (["--topic", "a", "--max-tokens", "9000"], 'topic "a"'),
        (["--responses", "x.txt"], "--responses alone"),
    ],
)
def test_bad_input_exits_2(cli, small, options, message):
    assert message in cli("dispersion", "-m", small, *options, code=2).stderr
