"""What is known of a judge, from `check-judge`."""

from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.gemba.prompt import build_prompt, fitted_prompt
from offline_eval.results.notice import Notice, caveat
from offline_eval.results.result import Detection, RunFacts
from offline_eval.text.words import counted
from offline_eval.values.head import Head

FIT_ABOVE = 0.7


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
