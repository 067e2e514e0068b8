"""Read mt-metrics-eval score files, and our own GEMBA results, as sets of scores."""

import math
import re
from pathlib import Path

from offline_eval.dataset import Hypothesis, ScoreSet, score_file_name
from offline_eval.errors import InputError
from offline_eval.readers.languages import pair_in
from offline_eval.readers.text import File, ReadContext, read_lines
from offline_eval.result import Result

_MISSING = ("none", "nan", "null", "na", "n/a")
_FOLDERS_SEARCHED = 3


def read_scores(file: File, context: ReadContext) -> ScoreSet:
    path = Path(file)
    if path.suffix.lower() == ".json":
        return _from_result(path)
    if path.name.endswith(".sys.score"):
        raise InputError(f"{path} holds system scores. Give the .seg.score file beside it.")
    segments = _read_blocks(path, context)
    (longest, count), *_ = sorted(((s, len(v)) for s, v in segments.items()), key=lambda p: -p[1])
    for system, values in segments.items():
        if len(values) != count:
            raise InputError(
                f"{path} has {len(values)} scores for {system}, and {count} for {longest}. "
                "Give every system one line for each segment, with None where there is no score."
            )
    stem = path.name.removesuffix(".seg.score")
    places = [stem, *(folder.name for folder in path.absolute().parents[:_FOLDERS_SEARCHED])]
    pair = next(filter(None, map(pair_in, places)), None)
    name = re.sub(rf"[._-]?{pair.replace('-', '[-_]')}", "", stem).strip("._-") if pair else stem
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
            score = None if text.lower() in _MISSING else float(text.replace("−", "-"))
            if score is not None and not math.isfinite(score):
                raise ValueError
        except ValueError:
            raise InputError(
                f"{path}, line {number}: write the system's name, a tab, and then a number "
                "such as -1.5, or None."
            ) from None
        blocks.setdefault(score_file_name(system), []).append(score)
    return blocks


def _from_result(path: Path) -> ScoreSet:
    result = Result.load(path)
    if result.method != "gemba":
        raise InputError(f"{path} is a result of {result.method}. Give a result of gemba.")
    try:
        settings = result.settings
        segments: dict[str, list[float | None]] = {}
        hypotheses = []
        for item in result.items:
            system, segment = score_file_name(item["system"]), item["segment"]
            if system not in segments:
                segments[system] = [None] * settings["last_segment"]
            segments[system][segment - 1] = item["score"]
            if item.get("translation") is not None:
                texts = (item["source"], item["translation"], item["reference"])
                hypotheses.append(Hypothesis(system, segment, *texts))
        name = f"{settings['metric']} {settings['model']['name']}"
        return ScoreSet(name, str(path), settings["pair"], segments, None, tuple(hypotheses))
    except (KeyError, IndexError, TypeError) as error:
        raise InputError(f"{path} is incomplete ({error}). Run gemba again with -o.") from None
