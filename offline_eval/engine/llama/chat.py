"""Render messages with a model's own chat template."""

import contextlib
import functools
import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NoReturn

import jinja2
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from offline_eval.engine.llama.answer_start import lead_to_answer
from offline_eval.errors import InputError
from offline_eval.values.request import Message

# Templates that print today's date would give other scores tomorrow.
_FROZEN_DATE = datetime(2026, 1, 1)

# Templates spell the switch in many ways. `tools=None` and `reasoning_effort` each break some.
_NO_THINKING = {
    "enable_thinking": False,
    "thinking": False,
    "reasoning": False,
    "thinking_budget": 0,
    "thinking_mode": "disabled",
}
_SYSTEM = "7system7"
_QUESTION = "7question7"
_THOUGHT = "7thought7"
_ANSWER = "7answer7"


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
            # firefunction-v2 needs these two.
            functions="",
            datetime=str(_FROZEN_DATE),
        )
        self._model_name = model_name
        try:
            self._template = environment.from_string(source)
        except jinja2.TemplateError as error:
            raise self._unusable(error) from None
        preamble, found, self._asked = self._render(_turns(), True).rpartition(_QUESTION)
        if not found:
            raise self._unusable("it leaves out the user's message")
        answered = self._finished()
        reasoning = dict.fromkeys(("reasoning_content", "reasoning", "thinking"), _THOUGHT)
        before, found, after = (self._finished(**reasoning) or "").partition(_THOUGHT)
        self.lead = lead_to_answer(
            self._asked, answered, (before, after) if found else None, preamble
        )

    def render(self, messages: Sequence[Message]) -> str:
        if messages and messages[0].role == "system" and not self._takes_system:
            raise InputError(
                f"The chat template of {self._model_name} takes no system message. "
                "Put that text at the top of a `template`."
            )
        prompt = self._render([message._asdict() for message in messages], True)
        return (
            prompt.removesuffix(self._asked) + self.lead if prompt.endswith(self._asked) else prompt
        )

    @functools.cached_property
    def _takes_system(self) -> bool:
        """Some templates refuse it, and some drop it in silence."""
        with contextlib.suppress(InputError):
            return _SYSTEM in self._render(
                [{"role": "system", "content": _SYSTEM}, *_turns()], True
            )
        return False

    def _finished(self, **more: str) -> str | None:
        """What stands between the question and the answer in a turn that is over."""
        with contextlib.suppress(InputError):
            text = self._render(_turns({"role": "assistant", "content": _ANSWER, **more}), False)
            between, found, _ = text.rpartition(_QUESTION)[2].partition(_ANSWER)
            return between if found else None
        return None

    def _render(self, messages: list[dict[str, Any]], asking: bool) -> str:
        try:
            return self._template.render(
                messages=messages, add_generation_prompt=asking, **_NO_THINKING
            )
        except Exception as error:  # a template is a stranger's program
            raise self._unusable(error) from None

    def _unusable(self, cause: object) -> InputError:
        return InputError(
            f"The template of {self._model_name} does not take a plain chat message ({cause}). "
            "It may be made for speech or translation alone. Use a chat model, or `raw=True` to "
            "send prompts with no template."
        )


def _turns(*more: dict[str, str]) -> list[dict[str, Any]]:
    return [{"role": "user", "content": _QUESTION}, *more]


def render_raw(messages: Sequence[Message]) -> str:
    """Plain text for a base model: each answer follows its question on the next line."""
    return "".join(text + ("\n" if role == "user" else "\n\n") for role, text in messages)


def _to_json(value: object, **options: Any) -> str:
    # Jinja's own filter escapes HTML, which no model was trained on.
    return json.dumps(value, **{"ensure_ascii": False, **options})


def _raise(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
