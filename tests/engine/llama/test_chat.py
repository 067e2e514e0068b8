import pytest

from offline_eval import InputError
from offline_eval.engine.llama.chat import ChatTemplate
from offline_eval.values.request import ask


def render(source, text="Hi"):
    template = ChatTemplate("{{ messages[0].content }}|" + source, "<s>", "</s>", "toy")
    return template.render(ask(text)).partition("|")[2]


def test_thinking_is_switched_off_and_the_date_is_frozen():
    source = "{{ bos_token }}{{ enable_thinking }} {{ strftime_now('%Y-%m-%d') }}"
    assert render(source) == "<s>False 2026-01-01"


def test_generation_tags_are_transparent():
    assert render("{% generation %}{{ messages[0].content }}{% endgeneration %}") == "Hi"


def test_a_thinking_block_left_open_is_closed():
    assert render("assistant\n<think>{{ '\\n' }}") == "assistant\n<think>\n\n</think>\n\n"
    assert render("<think></think>") == "<think></think>"


def test_a_message_is_not_read_as_a_template():
    assert render("{{ messages[0].content }}", "{{ 1 + 1 }}") == "{{ 1 + 1 }}"


@pytest.mark.parametrize(
    "source", ["{% if %}", "{{ raise_exception('no') }}", "{{ messages.append(1) }}"]
)
def test_a_broken_or_unsafe_template_offers_raw_mode(source):
    with pytest.raises(InputError, match=r"toy.*raw=True"):
        render(source)
