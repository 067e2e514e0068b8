"""Read a translation judge's prompt or head, and what check-judge has stored about it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from offline_eval.api.run import Run
from offline_eval.errors import InputError
from offline_eval.library.heads import read_head, shipped_head
from offline_eval.library.verdicts import stored_verdict
from offline_eval.methods.gemba import trust
from offline_eval.methods.gemba.heads import check_head
from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.gemba.prompt import Prompt, Template, build_prompt, fitted_prompt
from offline_eval.readers.text import File, read_text
from offline_eval.results.notice import sentence
from offline_eval.results.result import Detection
from offline_eval.values.dataset import Hypothesis


class PromptOptions(NamedTuple):
    prompt: str | None = None
    scoring: str | None = None
    head: File | None = None
    template: File | None = None


def read_prompt(
    options: PromptOptions, model: File, hypotheses: Sequence[Hypothesis], run: Run
) -> Prompt:
    has_reference = hypotheses[0].reference is not None
    if options.scoring != "fitted" and options.head is None:
        path = options.template
        template = None if path is None else Template(read_text(path, run.files), str(path))
        return build_prompt(options.prompt, options.scoring, template, has_reference)
    if options.prompt or options.template or options.scoring not in (None, "fitted"):
        raise InputError(
            "A head has its own prompt. Give it no `prompt`, `template` or other `scoring`."
        )
    info = run.find_model(model)
    if options.head is None:
        head = shipped_head(info, has_reference)
    else:
        head = read_head(Path(options.head))
    if head is None:
        raise InputError(
            f"No head is shipped for {info.name}. Use smollm3-3b, or make one with "
            "`offline-eval fit` and give it as `head`."
        )
    check_head(head, str(options.head), info, hypotheses)
    return fitted_prompt(head)


def check_subject(judge: Judge) -> dict[str, str]:
    head = judge.prompt.head
    is_shipped = head is not None and head == shipped_head(judge.model.info, reference=True)
    sibling = shipped_head(judge.model.info, reference=False) if is_shipped else None
    return trust.check_subject(judge, sibling)


def stored_check(judge: Judge) -> Detection | None:
    pooled = stored_verdict(check_subject(judge))
    if pooled is None:
        return None
    fitness = trust.fitness(judge.model.info.name, judge.languages.tag, pooled)
    return {**pooled, "verdict": sentence(fitness)}
