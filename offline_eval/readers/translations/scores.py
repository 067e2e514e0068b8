"""Read mt-metrics-eval score files."""

import math
import re
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.languages import pair_in
from offline_eval.readers.text import ReadContext, read_lines
from offline_eval.values.options import File
from offline_eval.values.ratings import ScoreSet, score_file_name

MISSING = ("none", "nan", "null", "na", "n/a")
_FOLDERS_SEARCHED = 3
_OTHER_LEVELS = {".sys.score": "system", ".domain.score": "domain", ".doc.score": "document"}


def read_scores(file: File, context: ReadContext) -> ScoreSet:
    path = Path(file)
    for ending, level in _OTHER_LEVELS.items():
        if path.name.lower().endswith(ending):
            raise InputError(f"{path} holds {level} scores. Give the .seg.score file beside it.")
    segments = _read_blocks(path, context)
    longest = max(segments, key=lambda system: len(segments[system]))
    count = len(segments[longest])
    for system, values in segments.items():
        if len(values) != count:
            raise InputError(
                f"{path} has {len(values)} scores for {system}, and {count} for {longest}. "
                "Give every system one line for each segment, with None where there is no score."
            )
    stem = path.name.removesuffix(".seg.score")
    places = [stem, *(folder.name for folder in path.absolute().parents[:_FOLDERS_SEARCHED])]
    pair = next(filter(None, map(pair_in, places)), None)
    name = re.sub(rf"[._-]?{re.sub('[-:]', '[-_]', pair)}", "", stem).strip("._-") if pair else stem
    systems = _system_scores(path.with_name(f"{stem}.sys.score"), context)
    return ScoreSet(name or "metric", str(path), pair, segments, systems)


def _system_scores(path: Path, context: ReadContext) -> dict[str, float | None] | None:
    if not path.is_file():
        return None
    blocks = _read_blocks(path, context)
    for system, values in blocks.items():
        if len(values) > 1:
            raise InputError(f"{path} has {len(values)} lines for {system}. Keep one of them.")
    return {system: values[0] for system, values in blocks.items()}


def _read_blocks(path: Path, context: ReadContext) -> dict[str, list[float | None]]:
    blocks: dict[str, list[float | None]] = {}
    for number, line in enumerate(read_lines(path, context), 1):
        if not line:
            continue
        try:
            system, text = (cell.strip('" \t') for cell in line.rsplit(maxsplit=1))
            score = None if text.lower() in MISSING else float(text.replace("−", "-"))
            if "\t" in system or (score is not None and not math.isfinite(score)):
                raise ValueError
        except ValueError:
            raise InputError(
                f"{path}, line {number}: write the system's name, a tab, and then a number "
                "such as -1.5, or None."
            ) from None
        blocks.setdefault(score_file_name(system), []).append(score)
    return blocks
