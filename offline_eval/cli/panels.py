"""Lay out a command's options in --help: the usual ones first, and the others in panels."""

import copy
import inspect
from collections.abc import Iterable
from typing import Annotated, get_args

OUTPUT = "Output"
ENGINE = "Engine"
# By their parameter's name.
_PANELS = {
    "The judge": ("prompt", "head", "template", "grader", "calibration"),
    "Comparing and gates": (
        *("baseline", "tolerance", "until", "max_time", "worst", "review"),
        *("fail_if_worse", "fail_on_findings"),
    ),
    "Embeddings": ("embeddings", "encoder", "references", "no_center"),
    "Audio": ("audio_root", "mmproj", "transcriber", "no_audio"),
    "Input": (
        *("systems", "docs", "glossary", "segments", "per_task", "limit", "seed"),
        *("sheet", "encoding"),
    ),
}


def in_panels(parameters: Iterable[inspect.Parameter]) -> list[inspect.Parameter]:
    return sorted(map(_in_panel, parameters), key=_place_in_help)


def _panel_of(parameter: inspect.Parameter) -> str | None:
    by_name = (panel for panel, names in _PANELS.items() if parameter.name in names)
    return get_args(parameter.annotation)[1].rich_help_panel or next(by_name, None)


def _in_panel(parameter: inspect.Parameter) -> inspect.Parameter:
    kind, declaration = get_args(parameter.annotation)
    declaration = copy.copy(declaration)
    declaration.rich_help_panel = _panel_of(parameter)
    return parameter.replace(annotation=Annotated[kind, declaration], kind=parameter.KEYWORD_ONLY)


def _place_in_help(parameter: inspect.Parameter) -> int:
    order = [*_PANELS, OUTPUT, ENGINE]
    panel = _panel_of(parameter)
    return order.index(panel) if panel in order else -1
