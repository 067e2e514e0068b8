"""Choose the head for a run, and say where it has not been checked."""

from collections.abc import Sequence
from pathlib import Path

from offline_eval.dataset import Hypothesis, LanguagePair
from offline_eval.errors import InputError
from offline_eval.head import Head
from offline_eval.library.heads import is_for, read_head, shipped_head
from offline_eval.methods.gemba import features
from offline_eval.notice import Notice, caveat, warning
from offline_eval.readers.text import File
from offline_eval.request import ModelInfo


def choose_head(wanted: File | None, model: ModelInfo, hypotheses: Sequence[Hypothesis]) -> Head:
    has_reference = hypotheses[0].reference is not None
    head = shipped_head(model, has_reference) if wanted is None else read_head(Path(wanted))
    if head is None:
        raise InputError(
            f"No head is shipped for {model.name}. Use smollm3-3b, or make one with "
            "`offline-eval fit` and give it as `head`."
        )
    fits = len(head.vector) == features.feature_count(head.layers, model)
    if not is_for(head, model) or not fits:
        raise InputError(
            f"{wanted} was fitted on {head.model}, and {model.name} is another model. "
            "Use that model, or fit a head on this one."
        )
    if head.prompt_hash != features.prompt_hash(head.reference):
        raise InputError(
            f"{wanted} was fitted with a prompt that this version lacks. Fit it again."
        )
    lacking = next((each.segment for each in hypotheses if not each.reference), None)
    if head.reference and lacking:
        raise InputError(
            f"This head needs a reference, and has none for segment {lacking}. Give every segment "
            "one, or score with no reference and a head that was fitted without."
        )
    return head


def head_notices(head: Head | None, model: ModelInfo, languages: LanguagePair) -> list[Notice]:
    if head is None:
        return []
    notices = []
    if not head.learned:
        notices.append(
            caveat("Do not trust these scores: the head learned nothing from its ratings.")
        )
    if languages.tag not in (each.pair for each in head.held_out):
        text = f"The head was not checked against people's ratings of {languages.tag}."
        notices.append(caveat(text, "`offline-eval meta` or `offline-eval fit` can check it."))
    if head.quantization != model.quantization:
        text = "The head was fitted on another quantization of this model, and not checked on"
        notices.append(caveat(f"{text} {model.quantization}."))
    elif head.sha256 != model.sha256:
        text = "The head was fitted on another file of this model. Another conversion does no harm"
        notices.append(warning(f"{text}, but a merged adapter does."))
    return notices
