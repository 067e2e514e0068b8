"""Check audio clips, and know each by its content."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.text.words import counted
from offline_eval.values.request import Clip

AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3")
_FAULTS_LISTED = 30


def check_clips(paths: Iterable[Path], way_out: str) -> dict[Path, Clip]:
    """Raise one error that lists the clips that are missing or unreadable."""
    from offline_eval.values.sound import check_sound

    clips = {}
    faults = []
    for path in dict.fromkeys(paths):
        try:
            check_sound(path)
        except InputError as error:
            faults.append(f"  {error}")
            continue
        with path.open("rb") as file:
            clips[path] = Clip(hashlib.file_digest(file, "sha256").hexdigest(), path.absolute())
    if faults:
        lines = [f"{counted(len(faults), 'clip')} cannot be heard:", *faults[:_FAULTS_LISTED]]
        if len(faults) > _FAULTS_LISTED:
            lines.append(f"  and {len(faults) - _FAULTS_LISTED:,} more")
        raise InputError("\n".join([*lines, way_out]))
    return clips
