"""Read a translation judge's prompt or head, and what check-judge has stored about it."""

from collections.abc import Sequence
from pathlib import Path

from offline_eval.api.run import Run
from offline_eval.errors import InputError
from offline_eval.judge import trust
from offline_eval.judge.judging import Judge
from offline_eval.judge.prompt import Prompt, Template, build_prompt, fitted_prompt
from offline_eval.judge.trust import check_head
from offline_eval.library.heads import read_head, shipped_head, shipped_heads
from offline_eval.library.verdicts import stored_verdict
from offline_eval.readers.text import read_text
from offline_eval.results.notice import sentence
from offline_eval.results.record import Detection, RunFacts
from offline_eval.values.head import Head
from offline_eval.values.options import File
from offline_eval.values.request import ModelInfo, needs_its_file
from offline_eval.values.shared_options import JudgeOptions
from offline_eval.values.translations import Hypothesis


def read_prompt(
    options: JudgeOptions, model: File, hypotheses: Sequence[Hypothesis], run: Run
) -> Prompt:
    """A head, where one ships for the model and nothing else is asked for."""
    is_prompted = options.prompt or options.template or options.scoring not in (None, "fitted")
    if options.head or options.scoring == "fitted":
        if is_prompted:
            raise InputError(
                "A head has its own prompt. Give it no `prompt`, `template` or other `scoring`."
            )
        return fitted_prompt(chosen_head(options.head, run.find_model(model), hypotheses))
    scoring = options.scoring
    if (info := run.find_model(model)).served:
        if scoring == "expected":
            raise needs_its_file(info, "`scoring='expected'`", "use `scoring='paper'`")
        scoring = "paper"
    # A head was fitted with the model's chat template.
    if not (is_prompted or run.engine.raw or info.served):
        all_have_references = all(each.reference for each in hypotheses)
        if head := shipped_head(info, all_have_references):
            return fitted_prompt(head)
    path = options.template
    template = None if path is None else Template(read_text(path, run.files), str(path))
    has_reference = hypotheses[0].reference is not None
    return build_prompt(options.prompt, scoring, template, has_reference)


def chosen_head(wanted: File | None, model: ModelInfo, hypotheses: Sequence[Hypothesis]) -> Head:
    if model.served:
        raise needs_its_file(model, "A head")
    has_reference = bool(hypotheses) and hypotheses[0].reference is not None
    head = shipped_head(model, has_reference) if wanted is None else read_head(Path(wanted))
    if head is None:
        raise InputError(
            f"No head is shipped for {model.name}. Use smollm3-3b, or make one with "
            "`offline-eval fit` and give it as `head`."
        )
    check_head(head, str(wanted), model, hypotheses)
    return head


def check_subject(judge: Judge) -> dict[str, str]:
    model = judge.model.info
    is_shipped = judge.prompt.head and judge.prompt.head in shipped_heads(model)
    return trust.check_subject(judge, shipped_head(model, reference=False) if is_shipped else None)


def what_is_known(judge: Judge) -> RunFacts:
    """Its prompt, and whether it has passed `check-judge` or was held against people."""
    facts = RunFacts(judge_check=_stored_check(judge), prompts={"judging": judge.prompt.in_full})
    if judge.prompt.head:
        facts["head_checked"] = judge.prompt.head.was_checked_on(judge.languages)
    return facts


def _stored_check(judge: Judge) -> Detection | None:
    pooled = stored_verdict(check_subject(judge))
    if pooled is None:
        return None
    fitness = trust.fitness(judge.model.info.name, judge.languages.tag, pooled)
    return {**pooled, "verdict": sentence(fitness)}
