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
    assert '"music"' in done.stdout.splitlines()[0]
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
    assert "longer than the encoder" in cli("dispersion", "--responses", path, *encoder).stdout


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


def test_a_real_topic_is_known_and_a_made_up_one_is_not(cli, pulled):
    topics = ["--topic", "music", "--topic", "drellish yarmology"]
    result = cli.json("dispersion", "-m", pulled("smollm2-360m"), *topics)
    assert [row["known"] for row in result["summary"]] == [True, False]
    assert all(len(item["response"].split()) <= 8 for item in result["items"][:100])


def test_a_folder_gives_its_models_and_names_what_is_none(cli, small, write, home):
    folder = write("notes.gguf", "not a model").parent
    command = ["dispersion", "-m", folder, "--topic", "art", "-n", "3", "--no-control"]
    assert "no chat model in" in cli(*command, code=2).stderr
    (folder / "mine.gguf").symlink_to(next((home / "models" / small).glob("*.gguf")))
    result = cli.json(*command)
    assert [(row["model"], row["known"]) for row in result["summary"]] == [("mine", None)]
    assert sum("notes.gguf" in text for text in result["warnings"]) == 1
