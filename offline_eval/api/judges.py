"""A translation judge's prompt, and what check-judge has stored about it."""

from collections.abc import Sequence
from typing import NamedTuple

from offline_eval.api.heads import choose_head
from offline_eval.api.run import Run
from offline_eval.dataset import Hypothesis
from offline_eval.errors import InputError
from offline_eval.library.heads import shipped_head
from offline_eval.library.verdicts import stored_verdict
from offline_eval.methods.gemba import judge_check
from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.gemba.prompt import Prompt, Template, build_prompt, fitted_prompt
from offline_eval.notice import sentence
from offline_eval.readers.text import File, read_text
from offline_eval.result import Detection


class Asked(NamedTuple):
    prompt: str | None
    scoring: str | None
    head: File | None
    template: File | None


def choose_prompt(asked: Asked, model: File, hypotheses: Sequence[Hypothesis], run: Run) -> Prompt:
    name, scoring, head, path = asked
    if scoring != "fitted" and head is None:
        template = None if path is None else Template(read_text(path, run.files), str(path))
        return build_prompt(name, scoring, template, hypotheses[0].reference is not None)
    if name or path or scoring not in (None, "fitted"):
        raise InputError(
            "A head has its own prompt. Give it no `prompt`, `template` or other `scoring`."
        )
    return fitted_prompt(choose_head(head, run.find_models(model)[0], hypotheses))


def check_subject(judge: Judge) -> dict[str, str]:
    """What a verdict is about. The check runs with no reference, and stands for both forms."""
    prompt = judge.prompt
    if prompt.head and prompt.head == shipped_head(judge.model.info, reference=True):
        prompt = fitted_prompt(shipped_head(judge.model.info, reference=False) or prompt.head)
    elif not prompt.custom and not prompt.head:
        prompt = build_prompt(prompt.name, prompt.scoring, None, with_reference=False)
    subject = {"model": judge.model.info.sha256, "pair": judge.languages.tag}
    return subject | {"prompt": prompt.hash, "scoring": prompt.scoring}


def stored_check(judge: Judge) -> Detection | None:
    pooled = stored_verdict(check_subject(judge))
    if pooled is None:
        return None
    fitness = judge_check.fitness(judge.model.info.name, judge.languages.tag, pooled)
    return {**pooled, "verdict": sentence(fitness)}
