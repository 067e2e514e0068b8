"""`triage`."""

import dataclasses
from collections.abc import Sequence
from typing import Unpack

from offline_eval.api.judges import chosen_head
from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.errors import InputError
from offline_eval.methods.triage import evaluate
from offline_eval.methods.triage.calibration import calibrated
from offline_eval.methods.triage.thresholds import checked_miss_rate, shipped_thresholds
from offline_eval.readers.in_memory import Table, one_or_many
from offline_eval.readers.text import File
from offline_eval.readers.translations import project_strings
from offline_eval.readers.translations.accepted import read_accepted
from offline_eval.readers.translations.glossary import read_glossary
from offline_eval.render.formats.triaged import check_out_dir, write_back
from offline_eval.storage import expanded


def triage(
    files: File | Sequence[File],
    model: File | None = None,
    *,
    source: File | None = None,
    languages: str | None = None,
    head: File | None = None,
    glossary: Table | None = None,
    skip: str | Sequence[str] = (),
    accept: File | None = None,
    miss_rate: float | None = None,
    calibrate: File | None = None,
    out_dir: File | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Decide which of a project's strings can ship, and which a person must read.

    `files` are folders, localization files or tables. With no `model`, only the checks run.
    `miss_rate` is the share of strings with a major error that may ship: 0.1, unless given.
    """
    with Run(options) as run:
        if model is None and (head or calibrate or miss_rate is not None):
            raise InputError("`head`, `miss_rate` and `calibrate` are for a judge. Give `model`.")
        miss_rate = checked_miss_rate(miss_rate)
        given = [expanded(each) for each in one_or_many(files, "files")]
        folder = None if out_dir is None else expanded(out_dir).resolve()
        read, unread = project_strings.read_strings(given, source, languages, folder, run.files)
        pairs = dict.fromkeys(file.languages for file in read)
        terms = {pair: read_glossary(glossary, pair, run.files) for pair in pairs}
        accepted = read_accepted(accept, run.files)
        if folder and not run.dry_run:
            check_out_dir(folder, read, given)
        judging = None
        calibration = None
        if model is not None:
            project_strings.check_languages_are_known(read)
            chosen = chosen_head(head, run.find_model(model), read[0].hypotheses)
            judge = run.model(model)
            if calibrate:
                sample = project_strings.read_sample(calibrate, read, languages, run.files)
                thresholds, calibration = calibrated(sample, judge, chosen, miss_rate, run.warnings)
            else:
                thresholds = shipped_thresholds(chosen, miss_rate)
            judging = evaluate.Judging(judge, chosen, miss_rate, thresholds)
        strings = [
            evaluate.FileStrings(f.name, f.hypotheses, f.languages, terms[f.languages])
            for f in read
        ]
        result = evaluate.triage(strings, judging, one_or_many(skip, "skip"), accepted)
        result.settings = dataclasses.replace(
            result.settings, calibration=calibration, unread=unread
        )
        if folder and not run.dry_run:
            run.warnings += write_back(result, read, folder, run.files)
        return run.finish(result)
