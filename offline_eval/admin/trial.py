"""Try a model on one easy task of each method, to tell whether it can be used for it."""

from collections.abc import Iterator
from typing import NamedTuple

from offline_eval.engine.model import GgufModel
from offline_eval.judge.judging import Judge
from offline_eval.judge.prompt import build_prompt
from offline_eval.methods.choice.asking import Asking, AudioInput
from offline_eval.methods.choice.result import ChoiceSettings
from offline_eval.methods.dispersion.asking import wordings_for
from offline_eval.methods.dispersion.result import NAMES
from offline_eval.readers.languages import parse_pair
from offline_eval.text.templates import built_in, fill
from offline_eval.text.thinking import without_thinking
from offline_eval.values.questions import ChoiceQuestion
from offline_eval.values.request import Generate, ask
from offline_eval.values.translations import Hypothesis

_CAPITAL = "What is the capital of France?"
_LEAST_GAP = 20


class Trial(NamedTuple):
    method: str
    found: str
    # None where it can be used.
    way_out: str | None


def try_methods(model: GgufModel) -> Iterator[Trial]:
    opinion = Generate(ask(wordings_for(NAMES)[0].about("music").question), 16)
    if model.thinks(opinion):
        yield Trial(
            "Any method",
            "it goes on thinking where it should answer",
            "Use a version of it that can answer at once.",
        )
        return
    yield _gemba(model)
    fact = Generate(ask(fill(built_in("qa.txt"), question=_CAPITAL)), 16)
    said, answer = (
        without_thinking(each.text) for each in model.generate([opinion, fact], "testing")
    )
    yield Trial(
        "dispersion",
        "it gives an opinion" if said else "it says nothing",
        None if said else "Try it with no chat template.",
    )
    right = "paris" in answer.lower()
    yield Trial(
        "qa",
        "it answers an easy question" if right else "it fails an easy question",
        None if right else "Use a larger model.",
    )
    yield _choice(model)


def example_prompt(model: GgufModel) -> str:
    return model.process.prompt_text(Generate(ask(_CAPITAL), 1))


def _gemba(model: GgufModel) -> Trial:
    judge = Judge(model, build_prompt(None, None, None, True), parse_pair("de-en"))
    texts = "The door is open.", "Yesterday we ate the window."
    good, bad = judge.score(
        [Hypothesis("", 1, "Die Tür ist offen.", text, "The door stands open.") for text in texts]
    )
    if good.score is None or bad.score is None or good.details["valid_probability"] < 0.5:
        return Trial("gemba", "it gives no score", "Try the stars prompt, or another judge.")
    found = f"it gives {good.score:.0f} to a good translation, and {bad.score:.0f} to nonsense"
    return Trial(
        "gemba", found, None if good.score - bad.score >= _LEAST_GAP else "Use a larger judge."
    )


def _choice(model: GgufModel) -> Trial:
    asking = Asking(ChoiceSettings(rotate=True))
    trials = asking.trials(ChoiceQuestion("", 1, _CAPITAL, ("Paris", "Tokyo", "Lima"), "Paris"))
    picks = asking.picks(model, trials, [asking.request(each, AudioInput()) for each in trials])
    right = sum(
        pick.option == each.options.index("Paris") for pick, each in zip(picks, trials, strict=True)
    )
    found = f"it picks the right letter in {right} of {len(trials)} positions"
    return Trial(
        "choice", found, None if right == len(trials) else "Score it by text, not by letter."
    )
