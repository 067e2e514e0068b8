"""Read a user's system prompt and template."""

from offline_eval.errors import InputError
from offline_eval.readers.text import ReadContext, check_length, clean, read_text
from offline_eval.text.templates import check_placeholders, placeholders
from offline_eval.values.deployment import Deployment
from offline_eval.values.options import File


def read_deployment(
    system: File | None, template: File | None, has_passages: bool, context: ReadContext
) -> Deployment:
    instructions = None if system is None else _read(system, context)
    if instructions and placeholders(instructions) & {"question", "context"}:
        raise InputError(
            f"{system} holds a placeholder, and a system prompt is sent as it is. "
            "Put {question} and {context} in a `template`."
        )
    if template is None:
        return Deployment(instructions)
    text = _read(template, context)
    check_placeholders(text, ("question", "context"), str(template))
    held = placeholders(text)
    if "question" not in held:
        raise InputError(f"{template} has no {{question}}. Add it where the question should stand.")
    if has_passages and "context" not in held:
        raise InputError(
            f"{template} has no {{context}}, so no model would see the passages. "
            "Add it, or remove their column."
        )
    if "context" in held and not has_passages:
        raise InputError(
            f"{template} has {{context}}, and no question has a passage. "
            "Name their column context, or remove the placeholder."
        )
    return Deployment(instructions, text)


def _read(path: File, context: ReadContext) -> str:
    return clean(check_length(read_text(path, context), str(path)))
