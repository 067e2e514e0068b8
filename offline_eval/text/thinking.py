"""How reasoning models mark the thoughts that come before an answer."""

import re

# Each opener, with the text that leads from it to the answer.
BLOCKS = {
    "<think>": "\n\n</think>\n\n",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<seed:think>": "</seed:think>",
    "<mm:think>": "</mm:think>",
    "<ifm|think>": "</ifm|think>",
    "<think:opensource>": "</think:opensource>",
    "◁think▷": "◁/think▷",
    "[THINK]": "[/THINK]",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "\n<channel|>",
    "<|channel|>analysis": "<|message|><|end|><|start|>assistant<|channel|>final<|message|>",
    "Here are my reasoning steps:": "\n[BEGIN FINAL RESPONSE]\n",
}
_HARMONY_ANSWER = "<|channel|>final<|message|>"
CLOSERS = tuple(
    _HARMONY_ANSWER if _HARMONY_ANSWER in end else end.strip() for end in BLOCKS.values()
)
_OPENER, _CLOSER = (re.compile("|".join(map(re.escape, each))) for each in (BLOCKS, CLOSERS))


def is_marker(token: str) -> bool:
    """Whether a control token is part of one. It must then stay in a reply's text."""
    return len(token) > 2 and any(token in marker for marker in (*BLOCKS, *CLOSERS))


def opener_of(reply: str) -> str | None:
    found = _OPENER.match(reply.lstrip())
    return found[0] if found else None


def without_thinking(reply: str) -> str:
    """What follows a thinking block. A block that never closes leaves no answer."""
    answer = _OPENER.split(_CLOSER.split(reply)[-1])[0]
    return answer.removesuffix("[END FINAL RESPONSE]").strip()
