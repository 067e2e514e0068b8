"""`choice`."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.engine.auxiliary.transcriber import Transcriber
from offline_eval.errors import InputError
from offline_eval.library.find import find, projector, pulled_projector
from offline_eval.library.fingerprint import joint_sha256
from offline_eval.methods.choice import evaluate
from offline_eval.methods.choice.asking import SCORINGS, AudioInput
from offline_eval.methods.choice.settings import AudioRoute, ChoiceSettings
from offline_eval.readers.choices import read_choice_responses, read_choices
from offline_eval.readers.clips import check_clips
from offline_eval.readers.deployment import read_deployment
from offline_eval.readers.in_memory import Table, as_table, files_or_table, one_or_many
from offline_eval.readers.text import File
from offline_eval.results.result import short_hash
from offline_eval.stats.sampling import sample
from offline_eval.storage import stamps_of
from offline_eval.text.words import counted
from offline_eval.values.arguments import check_among
from offline_eval.values.request import Clip, ModelInfo


def choice(
    data: Table | None = None,
    models: File | Sequence[File] | None = None,
    *,
    scoring: str = "letter",
    rotate: bool = False,
    system: File | None = None,
    template: File | None = None,
    responses: Table | None = None,
    audio_root: File | None = None,
    mmproj: File | None = None,
    transcriber: File | None = None,
    audio: bool = True,
    per_task: int | None = None,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Have each model answer the single-choice questions in `data`.

    `system` and `template` are files with your own prompts.
    `responses` is an AIR-Bench results file, which is scored with no model.
    """
    with Run(options) as run:
        check_among(SCORINGS, scoring, "scoring")
        files = files_or_table(data, "data")
        models = one_or_many(models, "models")
        if responses is not None:
            if files or models or rotate or mmproj or transcriber or per_task or system or template:
                raise InputError("`responses` scores a finished file. Give it alone.")
            rows = read_choice_responses(as_table(responses, "responses"), run.files)
            return run.finish(evaluate.score_responses(sample(rows, limit, run.seed), run.seed))
        if not files or not models:
            raise InputError("Give files of questions with `models`, or else `responses` alone.")
        if bool(mmproj) + bool(transcriber) + (not audio) > 1:
            raise InputError("Give only one of `mmproj`, `transcriber` and `audio=False`.")
        questions = read_choices(files, audio_root, run.files)
        has_passages = any(each.context for each in questions)
        deployment = read_deployment(system, template, has_passages, run.files)
        questions = sample(evaluate.sample_by_task(questions, per_task, run.seed), limit, run.seed)
        paths = [each.clip for each in questions if each.clip]
        if not paths and (mmproj or transcriber):
            raise InputError("No question has a clip. Name the clips' column path.")
        infos = run.find_models(models)
        heard: AudioRoute | None = {"route": "none"} if paths else None
        hearing = AudioInput()
        if paths and audio and transcriber:
            hearing, heard = _transcribed(paths, transcriber, run)
        elif paths and audio:
            infos = [_with_projector(info, mmproj, len(paths)) for info in infos]
            clips = _checked(paths)
            hearing = AudioInput(clips)
            hashes = dict.fromkeys(info.projector.sha256[:12] for info in infos if info.projector)
            heard = _route("mmproj", "+".join(hashes), clips)
        settings = ChoiceSettings(scoring=scoring, rotate=rotate, seed=run.seed, audio=heard)
        opened = list(map(run.open, infos))
        result = evaluate.choice(opened, questions, settings, hearing, deployment)
        if run.dry_run and transcriber:
            return run.estimate("Whisper and the transcripts' tokens")
        return run.finish(result)


def _checked(paths: Sequence[Path]) -> dict[Path, Clip]:
    return check_clips(paths, "Name their folder with `audio_root`, or replace them.")


def _route(name: str, through: str, clips: dict[Path, Clip]) -> AudioRoute:
    content = short_hash(*(clip.sha256 for clip in clips.values()))
    return {"route": name, "through": through, "clips_hash": content}


def _transcribed(paths: Sequence[Path], wanted: File, run: Run) -> tuple[AudioInput, AudioRoute]:
    found = find(wanted, "transcriber")
    whisper = Transcriber(found.name, found.path, stamps_of(found.files), joint_sha256(found.files))
    clips = _checked(paths)
    if run.dry_run:
        texts = whisper.known(clips.values(), run.journal)
    else:
        texts = whisper.transcribe(clips.values(), run.journal, run.threads, run.progress)
    hearing = AudioInput(transcripts={path: texts.get(clip, "") for path, clip in clips.items()})
    return hearing, _route("transcriber", f"{found.name},{whisper.sha256[:12]}", clips)


def _with_projector(model: ModelInfo, mmproj: File | None, clips: int) -> ModelInfo:
    path = mmproj or pulled_projector(model)
    if path is None:
        raise InputError(
            f"The set has {counted(clips, 'question')} with a clip, and {model.name} has no way "
            "to hear them. Give `transcriber='whisper-base'` for speech, `mmproj` for an "
            "audio model, or `audio=False` to see what can be guessed."
        )
    audio = projector(path)
    return dataclasses.replace(
        model, projector=audio, stamps=model.stamps + stamps_of([audio.path])
    )
