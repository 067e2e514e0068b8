"""Find where a chat template puts an answer, from how it writes out a finished turn."""

import re

from offline_eval.text.thinking import BLOCKS, CLOSERS


def lead_to_answer(
    asked: str, answered: str | None, thought: tuple[str, str] | None, preamble: str
) -> str:
    """What should stand between the question and the answer.

    `asked` is what the template puts there in a prompt, and `answered` in a finished turn.
    `thought` is what stands before and after the reasoning, in a finished turn that has some.
    """
    if answered and answered != asked and answered.startswith(asked):
        return answered
    if thought:
        before, after = thought
        if len(asked) >= len(before) and (before + after).startswith(asked):
            return before + after
        if asked.startswith(before) and after.strip() not in asked[len(before) :]:
            return asked + after
    for opener, closing in BLOCKS.items():
        if asked.rstrip().endswith(opener):
            return asked.rstrip() + closing
    if not any(closer in asked for closer in CLOSERS):
        # Its system prompt tells the model to think first.
        told = (
            opener for opener, closer in zip(BLOCKS, CLOSERS, strict=True) if closer in preamble
        )
        return next(
            (asked + opener + BLOCKS[opener] for opener in told), _without_tools(asked, answered)
        )
    if asked.endswith("<think>\n</think>"):  # these models were trained with a blank line next
        return f"{asked}\n\n"
    header = _own_ending(answered or "", asked)
    return asked if asked.endswith(header) else asked + header


def _without_tools(asked: str, answered: str | None) -> str:
    """A template for tools can add a turn that asks for a call, and then the same header."""
    header = _own_ending(answered or "", asked)
    return answered if answered and header and asked.endswith(header) else asked


def _own_ending(text: str, other: str) -> str:
    """From the tag in which `text` parts from `other`."""
    shared = text[: next((n for n in range(len(text)) if text[n] != other[n : n + 1]), None)]
    return "" if shared == text else text[len(re.sub(r"<[^<>]*$", "", shared)) :]
