import json
import re

import numpy as np
import pytest
import soundfile

from offline_eval import InputError
from offline_eval.readers.choices import read_choices
from offline_eval.readers.clips import check_clips
from offline_eval.readers.text import ReadContext
from offline_eval.values.sound import samples
from tests.scripted import said

TRIVIA = (
    "\n#Q Where is the café?\nA second line.\n^ Here\nA There\nB Here\n\n#Q 1 + 1?\n^ 2\nA 2\nB 3\n"
)


def read(path, root=None):
    context = ReadContext()
    return read_choices([path], root, context), said(context)


def test_all_of_opentriviaqa_loads_with_no_garbled_text(shared_data):
    files, context = sorted((shared_data / "opentriviaqa").glob("*.txt")), ReadContext()
    questions = read_choices(files, None, context)
    left_out = sum(map(int, re.findall(r"left out (\d+)", " ".join(said(context)))))
    assert len(questions) + left_out == sum(file.read_bytes().count(b"#Q") for file in files)
    assert left_out < 20
    assert len({each.task for each in questions}) == 8
    text = "\n".join(each.text + " ".join(each.options) for each in questions)
    assert not re.search("Ã|â€|Ð|Ï|[\ufffd\x80-\x9f\r]", text)
    assert "won “Treble”" in text  # cp1252
    assert "Björk" in text or "Motörhead" in text  # UTF-8


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_trivia_reads_alike_however_it_is_saved(write, encoding, line_end):
    questions, warnings = read(write("places", TRIVIA.replace("\n", line_end).encode(encoding)))
    assert [(each.task, each.text, each.options, each.answer) for each in questions] == [
        ("places", "Where is the café?\nA second line.", ("There", "Here"), "Here"),
        ("places", "1 + 1?", ("2", "3"), "2"),
    ]
    assert bool(warnings) == (encoding == "cp1252")


def test_malformed_trivia_is_counted_and_named(write):
    text = TRIVIA.encode() + b"#Q Lost?\n^ x\nA y\nB z\n#Q \xe2\x80\x9cCut\xe2\x80?\n^ y\nA y\nB z"
    questions, (warning,) = read(write("t.txt", text))
    assert len(questions) == 2
    assert "2 malformed questions: line 12: the answer is none of the options; line 16" in warning


@pytest.mark.parametrize(
    "table",
    [
        "question,choice_a,choice_b,choice_c,answer\nQ?,None,Rome,,rome\n",
        "Question;A;B;Answer\nQ?;None;Rome;b\n",
        "question\toption 1\toption 2\tanswer\nQ?\tNone\tRome\t2\n",
        "question,options,answer\nQ?,\"['None', 'Rome']\",Rome\n",
        '{"question": "Q?", "choices": ["None", "Rome"], "answer": "B"}',
        '{"question": "Q?", "options": {"A": "None", "B": "Rome"}, "answer": "B"}',
    ],
)
def test_tables_give_options_and_answers_in_several_ways(write, table):
    (question,), _ = read(write("cities.txt", table))
    assert (question.task, question.options, question.answer) == (
        "cities",
        ("None", "Rome"),
        "Rome",
    )


def test_one_row_that_fits_as_text_does_not_change_a_file_of_letters(write):
    questions, _ = read(write("t.csv", "question,a,b,answer\nBlood?,B,O,B\nCity?,Rome,Oslo,A\n"))
    assert [each.answer for each in questions] == ["O", "Rome"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Q?,x,y,z", "line 2: the answer is none of the options"),
        ("Q?,x,x,x", "line 2: an option appears twice"),
        ("Q?,x,,x", "line 2: it needs 2"),
        (",x,y,x", "line 2: the question is empty"),
        ("Q?,x,y,1", "from 0 or from 1"),
    ],
)
def test_a_bad_row_of_the_users_own_is_named(write, rows, message):
    with pytest.raises(InputError, match=message):
        read(write("t.csv", f"question,a,b,answer\n{rows}\n"))


def test_air_bench_is_read_from_its_published_layout(write, tmp_path):
    common = {"question": "Q?", "choice_a": "x", "choice_b": "y", "answer_gt": "y", "path": "1.wav"}
    rows = [
        common | {"task_name": "Audio_Grounding", "dataset_name": "AudioGrounding", "uniq_id": 0},
        common | {"task_name": "Music_AQA", "dataset_name": "music_avqa", "choice_c": None},
        common | {"task_name": "Sound_AQA", "dataset_name": "avqa", "answer_gt": "z"},
    ]
    write("Foundation/Foundation_meta.json", json.dumps(rows))
    clips = [
        write("Foundation/Audio_Grounding_AudioGrounding/1.flac", ""),
        write("Foundation/Music_AQA_music_avqa/1.wav", ""),
    ]
    questions, (warning,) = read(tmp_path)
    assert [each.clip for each in questions] == clips
    assert [(q.category, q.options) for q in questions] == [
        ("sound", ("x", "y")),
        ("music", ("x", "y")),
    ]
    assert "row 3" in warning


@pytest.mark.parametrize(
    ("name", "rate", "channels"),
    [("a.wav", 8000, 1), ("a.flac", 96000, 6), ("a.ogg", 44100, 2), ("é b.mp3", 22050, 2)],
)
def test_a_tone_keeps_its_pitch_and_length_in_every_format(tmp_path, name, rate, channels):
    tone = np.sin(2 * np.pi * 440 * np.arange(2 * rate) / rate) / 2
    # Only the last channel holds the tone, so it is lost unless all are mixed.
    soundfile.write(tmp_path / name, np.outer(tone, np.arange(channels) == channels - 1), rate)
    sound = samples(tmp_path / name, 16000)
    assert len(sound) / 16000 == pytest.approx(2, abs=0.1)
    assert np.abs(np.fft.rfft(sound)).argmax() * 16000 / len(sound) == pytest.approx(440, abs=1)


def test_all_bad_clips_are_listed_at_once(tmp_path, write):
    soundfile.write(tmp_path / "silent.wav", np.zeros(0), 8000)
    soundfile.write(tmp_path / "long.flac", np.zeros(3601 * 1000, np.int16), 1000)
    names = ["gone.wav", write("text.wav", "text").name, "silent.wav", "long.flac"]
    with pytest.raises(InputError, match="4 clips") as error:
        check_clips([tmp_path / name for name in names], "")
    assert all(name in str(error.value) for name in names)
