"""The layout of AIR-Bench Foundation (Yang et al. 2024), as published."""

from pathlib import Path

from offline_eval.errors import InputError

_INDEX = "Foundation_meta.json"
# The misspellings are the benchmark's own.
_TASKS = {
    "speech": (
        "Speaker_Age_Prediction",
        "Speaker_Emotion_Recontion",
        "Speaker_Gender_Recognition",
        "Speaker_Intent_Classification",
        "Speaker_Number_Verification",
        "Speech_Entity_Reconition",
        "Speech_Grounding",
        "Spoken_Language_Identification",
        "Synthesized_Voice_Detection",
    ),
    "sound": (
        "Acoustic_Scene_Classification",
        "Audio_Grounding",
        "Sound_AQA",
        "vocal_sound_classification",
    ),
    "music": (
        "Music_AQA",
        "Music_Genre_Recognition",
        "Music_Instruments_Classfication",
        "Music_Midi_Pitch_Analysis",
        "Music_Midi_Velocity_Analysis",
        "Music_Mood_Recognition",
    ),
}
CATEGORIES = {task: category for category, tasks in _TASKS.items() for task in tasks}


def index_in(folder: Path) -> Path:
    for path in (folder / _INDEX, folder / "Foundation" / _INDEX):
        if path.is_file():
            return path
    raise InputError(f"{folder} is a folder with no {_INDEX}. Name the files of questions in it.")


def clip_path(named: str, task: str, dataset: str, roots: list[Path]) -> Path:
    """The first place that holds the clip, or else the place where it was expected."""
    named = named.replace("\\", "/")
    places = [root / named for root in roots]
    if dataset:
        published = roots[0] / f"{task}_{dataset}" / named
        places.insert(0 if task in CATEGORIES else len(places), published)
        if task == "Audio_Grounding" and published.name:
            places.insert(0, published.with_suffix(".flac"))
    return next((place for place in places if _is_file(place)), places[0])


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name too long for the file system
        return False
