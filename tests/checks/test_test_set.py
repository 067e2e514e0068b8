import re

import pytest

from offline_eval import InputError
from offline_eval.checks.test_set import check_aligned, input_notices
from offline_eval.readers.text import ReadContext, read_lines
from offline_eval.readers.translations.parallel import read_parallel
from offline_eval.results.notice import sentences
from offline_eval.values.translations import Hypothesis


def input_warnings_of(hypotheses):
    return sentences(input_notices(hypotheses))


def test_empty_lines_and_copies_are_named_by_segment():
    rows = [("Hallo", "", "Hello"), ("Guten Tag", "guten Tag", ""), ("42", "42", "42.")]
    rows.append(("Berlin", "Berlin", "Berlin"))
    assert input_warnings_of([Hypothesis("a", n, *row) for n, row in enumerate(rows, 1)]) == [
        "a has an empty translation in segment 1.",
        "The reference is empty in segment 2.",
        "a has an untranslated copy of the source in segment 2.",
    ]


@pytest.fixture(params=["zh-en", "en-de"])
def files(request, shared_data):
    sample, pair = shared_data / "wmt22-sample", request.param
    paths = {path.stem: path for path in sorted((sample / "system-outputs" / pair).iterdir())}
    paths["The source"] = sample / f"sources/{pair}.txt"
    paths["The reference"] = sample / f"references/{pair}.refA.txt"
    return {name: read_lines(path, ReadContext()) for name, path in paths.items()}


def shifts(files, names):
    systems = {name: files[name] for name in names if not name.startswith("The")}
    reference = files["The reference"] if "The reference" in names else None
    try:
        check_aligned(
            read_parallel(files["The source"], systems, reference, None, ReadContext()), False
        )
    except InputError as refusal:
        found = re.match(r"(.*) looks shifted .* segments (\d+) to (\d+)", str(refusal))
        return [(found[1], int(found[2]), int(found[3]))]
    return []


def test_real_files_do_not_look_shifted(files):
    assert shifts(files, files) == []
    assert [shifts(files, [name]) for name in files if not name.startswith("The")] == [[]] * 8


@pytest.mark.parametrize(
    ("culprit", "alone"),
    [("Lan-Bridge", False), ("Lan-Bridge", True), ("The reference", False), ("The source", False)],
)
def test_a_line_lost_in_one_place_and_added_in_another_is_located(files, culprit, alone):
    files[culprit].insert(150, files[culprit].pop(119))
    ((name, first, last),) = shifts(files, [culprit] if alone else files)
    assert name == culprit
    assert (first, last) == pytest.approx((120, 150), abs=5)


def test_a_shift_in_a_short_file_is_found(files):
    short = {name: lines[40:52] for name, lines in files.items()}
    short["Online-A"].append(short["Online-A"].pop(0))
    assert [name for name, *_ in shifts(short, ["Online-A", "The reference"])] == ["Online-A"]
    assert len(shifts(short, ["Online-A", "Online-B", "The reference"])) == 1
