"""Render messages with a model's own chat template."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NoReturn

import jinja2
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from offline_eval.errors import InputError
from offline_eval.request import Message

# Templates that print today's date would give other scores tomorrow.
_FROZEN_DATE = datetime(2026, 1, 1)

# How some templates end, though thinking is off, and the text that leads on to the answer.
_THINKING_CLOSERS = {
    "<think>": "\n</think>\n\n",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "<|channel>thought": "<channel|>",
    "<|start|>assistant": "<|channel|>final<|message|>",
}


class _GenerationTag(Extension):
    """`{% generation %}` only marks text for training."""

    tags = {"generation"}  # noqa: RUF012 (Jinja's own declaration)

    def parse(self, parser: Parser) -> list[jinja2.nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


class ChatTemplate:
    def __init__(self, source: str, bos_token: str, eos_token: str, model_name: str) -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True,
            lstrip_blocks=True,
            extensions=["jinja2.ext.loopcontrols", _GenerationTag],
        )
        environment.filters["tojson"] = _to_json
        environment.globals.update(
            raise_exception=_raise,
            strftime_now=_FROZEN_DATE.strftime,
            bos_token=bos_token,
            eos_token=eos_token,
        )
        self._model_name = model_name
        try:
            self._template = environment.from_string(source)
        except jinja2.TemplateError as error:
            raise self._unusable(error) from None

    def render(self, messages: Sequence[Message]) -> str:
        try:
            prompt = self._template.render(
                messages=[message._asdict() for message in messages],
                add_generation_prompt=True,
                enable_thinking=False,
            )
        except Exception as error:  # a template is a stranger's program
            raise self._unusable(error) from None
        ending = prompt.rstrip()
        for opener, closer in _THINKING_CLOSERS.items():
            if ending.endswith(opener):
                return prompt + closer
        return prompt

    def _unusable(self, error: Exception) -> InputError:
        return InputError(
            f"The chat template of {self._model_name} does not work ({error}). "
            "Use another GGUF of this model, or `raw=True` to send prompts with no template."
        )


def render_raw(messages: Sequence[Message]) -> str:
    """Plain text for a base model: each answer follows its question on the next line."""
    return "".join(text + ("\n" if role == "user" else "\n\n") for role, text in messages)


def _to_json(value: object, **options: Any) -> str:
    # Jinja's own filter escapes HTML, which no model was trained on.
    return json.dumps(value, **{"ensure_ascii": False, **options})


def _raise(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
