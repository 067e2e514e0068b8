"""An option that is declared once is a flag, a keyword, and a part of the signature."""

import dataclasses
import inspect
from typing import Annotated

import pytest
import typer

import offline_eval
from offline_eval.api.run import Run, takes
from offline_eval.cli.commands import Evaluating
from offline_eval.methods.gemba.options import GembaOptions
from offline_eval.values.options import Option
from tests.scripted import gemba, hypotheses, judge


@dataclasses.dataclass(frozen=True, kw_only=True)
class Widened(GembaOptions):
    min_words: Annotated[int, Option("Skip shorter segments.", "N", least=0, signed=True)] = 0


@takes(Widened)
def widened(options):
    return Run(options).finish(gemba(judge(lambda _: {"50": 1.0}), hypotheses(a=["x"])))


def test_a_field_is_a_flag():
    app = typer.Typer()
    app.command()(Evaluating(Widened).as_command("gemba"))
    (flag,) = (each for each in typer.main.get_command(app).params if each.name == "min_words")
    assert (flag.opts, flag.metavar, flag.help) == (["--min-words"], "N", "Skip shorter segments.")


def test_a_field_is_a_checked_keyword():
    assert inspect.signature(widened).parameters["min_words"].default == 0
    with pytest.raises(offline_eval.InputError, match="`min_words` must be at least 0"):
        widened("judge", min_words=-1)
    with pytest.raises(TypeError, match="most_words"):
        widened("judge", most_words=1)


def test_a_signed_field_stands_in_the_signature_and_keeps_results_apart():
    usual, other = widened("judge"), widened("judge", min_words=3)
    assert other.signature.replace("|min-words:3", "") == usual.signature != other.signature
    assert len(offline_eval.compare([usual, other]).settings["measures"]) == 2


def test_settings_are_the_dict_that_json_holds():
    settings = widened("judge").settings
    assert isinstance(settings, dict)
    assert settings["pair"] == settings.pair == "de-en"
