"""What is known of a judge: from the ratings that its head was held against, and `check-judge`."""

from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.judge import features
from offline_eval.judge.judging import Judge
from offline_eval.judge.prompt import build_prompt, fitted_prompt
from offline_eval.results.notice import Notice, caveat, warning
from offline_eval.results.record import Detection, RunFacts
from offline_eval.text.words import counted
from offline_eval.values.head import Head
from offline_eval.values.request import ModelInfo
from offline_eval.values.translations import Hypothesis, LanguagePair

FIT_ABOVE = 0.7


def check_head(head: Head, name: str, model: ModelInfo, hypotheses: Sequence[Hypothesis]) -> None:
    fits = len(head.vector) == features.feature_count(head.layers, model)
    if not head.is_for(model) or not fits:
        raise InputError(
            f"{name} was fitted on {head.model}, and {model.name} is another model. "
            "Use that model, or fit a head on this one."
        )
    lacking = next((each.segment for each in hypotheses if not each.reference), None)
    if head.reference and lacking:
        raise InputError(
            f"This head needs a reference, and has none for segment {lacking}. Give every segment "
            "one, or score with no reference and a head that was fitted without."
        )


def head_notices(head: Head | None, model: ModelInfo, languages: LanguagePair) -> list[Notice]:
    if head is None:
        return []
    notices = []
    if not head.learned:
        notices.append(
            caveat("Do not trust these scores: the head learned nothing from its ratings.")
        )
    if not head.was_checked_on(languages) and head.learned:
        text = f"The head was not checked against people's ratings of {languages.tag}."
        notices.append(caveat(text, "`offline-eval meta` or `offline-eval fit` can check it."))
    return notices + file_notices(head, model)


def file_notices(head: Head, model: ModelInfo) -> list[Notice]:
    if model.sha256 == head.sha256:
        return []
    if head.quantization != model.quantization:
        text = f"The head was fitted on another quantization of this model, {head.quantization}."
        return [caveat(f"{text} Its scores on {model.quantization} may differ.")]
    text = "The head was fitted on another file of this model. Another conversion does no harm"
    return [warning(f"{text}, but a merged adapter does.")]


def check_subject(judge: Judge, sibling: Head | None) -> dict[str, str]:
    """What a verdict is about. The check runs with no reference, and stands for both forms.

    `sibling` is the form of a shipped head that takes no reference.
    """
    prompt = judge.prompt
    if sibling:
        prompt = fitted_prompt(sibling)
    elif not prompt.custom and not prompt.head:
        prompt = build_prompt(prompt.name, prompt.scoring, None, with_reference=False)
    return {
        "model": judge.model.info.sha256,
        "pair": judge.languages.tag,
        "prompt": prompt.hash,
        "scoring": prompt.scoring,
    }


def fitness(model: str, pair: str, pooled: Detection) -> Notice:
    share = pooled["detected"] or 0
    caught = f"{share:.0%} of {counted(pooled['n'], 'deliberate error')}"
    if pooled["fit"]:
        text = (
            f"$model is fit to judge {pair}: it caught {caught}. That is necessary, not sufficient."
        )
        return caveat(text, model=model)
    if share > FIT_ABOVE:
        text = (
            f"$model is not shown to be fit to judge {pair}: it caught {caught}, which is too few "
            f"trials to be sure of over {FIT_ABOVE:.0%}."
        )
        return caveat(text, "Check it on more segments.", model=model)
    text = f"Do not trust its scores: $model is not fit to judge {pair}. It caught only {caught}."
    return caveat(text, "Try a larger judge.", model=model)


def judge_caveats(judge: str, pair: str, run: RunFacts) -> list[Notice]:
    checked = run.get("judge_check")
    if checked:
        return [] if checked["fit"] else [fitness(judge, pair, checked)]
    # Where a head was not checked, its own caveat says so.
    if "head_checked" in run:
        return []
    return [caveat(f"$model is untested as a judge of {pair}.", model=judge)]
