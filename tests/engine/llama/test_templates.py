"""Every chat template of the pinned llama.cpp, and vocabularies of both kinds."""

import re

import pytest
from transformers.utils.chat_template_utils import render_jinja_template

from offline_eval import InputError
from offline_eval.engine.llama.bindings import LlamaVocabulary
from offline_eval.engine.llama.chat import ChatTemplate
from offline_eval.engine.llama.tokenizer import Tokenizer
from offline_eval.text.thinking import BLOCKS, without_thinking
from offline_eval.values.request import Generate, ask
from tests.llama_source import MODELS

# They speak, or only translate.
NO_CHAT = ("-tts", "translategemma")
# Read from the templates: these put a block before an answer that a finished turn leaves out.
ENDINGS = {
    "Apriel-1.6-15b-Thinker-fixed": "steps:\n\n[BEGIN FINAL RESPONSE]\n",
    "unsloth-Apriel-1.5": "steps:\n[BEGIN FINAL RESPONSE]\n",
    "ByteDance-Seed-OSS": "</seed:cot_budget_reflect>\n</seed:think>",
    "Cohere2MoE": "<|END_THINKING|><|START_TEXT|>",
    "CohereForAI-c4ai-command-r7b-12-2024-tool_use": "<|END_THINKING|><|START_RESPONSE|>",
    "IFM-K2-Horizon": "<ifm|think>\n</ifm|think>",
    "MiniMax-M2": "<think>\n\n</think>\n\n",
    "NVIDIA-Nemotron-Nano-v2": "<think>\n\n</think>\n\n",
    "Qwen-QwQ-32B": "<think>\n</think>\n\n",
    "Qwen3-ASR": "<asr_text>",
    "deepseek-ai-DeepSeek-R1-Distill-Llama-8B": "<think>\n\n</think>\n\n",
    "deepseek-ai-DeepSeek-R1-Distill-Qwen-32B": "<think>\n</think>\n\n",
    "deepseek-ai-DeepSeek-V3.2": "<｜Assistant｜><think></think>",
    "google-gemma-4-31B-it": "<|channel>thought\n<channel|>",
    "llama-cpp-deepseek-r1": "<think>\n\n</think>\n\n",
    "llama-cpp-rwkv-world": "<think>\n</think>\n\n",
    "mistralai-Ministral-3-14B-Reasoning-2512": "[/INST][THINK][/THINK]",
    "openbmb-MiniCPM5-1B": "<think>\n\n</think>\n\n",
}


@pytest.fixture(autouse=True)
def source():
    if not MODELS.is_dir():
        pytest.fail("llama.cpp's source is not fetched. Run the tests through `make test`.")


def before_the_answer(source):
    """By transformers, from a finished turn."""
    turns = [{"role": "user", "content": "@Q@"}, {"role": "assistant", "content": "@A@"}]
    switches = {"enable_thinking": False, "thinking": False, "thinking_mode": "disabled"}
    known = {"bos_token": "<s>", "eos_token": "</s>", "functions": "", "datetime": ""}
    (text,), _ = render_jinja_template([turns], tools=[], chat_template=source, **switches, **known)
    return re.search("@Q@(.*?)@A@", text[text.rindex("@Q@") :], re.DOTALL)[1]


def test_each_prompt_ends_where_its_template_puts_an_answer():
    sources = {path.stem: path.read_text("utf-8") for path in MODELS.glob("templates/*.jinja")}
    assert len(sources) == 82
    wrong = {}
    for name, source in sources.items():
        if any(mark in name for mark in NO_CHAT):
            with pytest.raises(InputError, match=r"does not take a plain chat message \(.+\)"):
                ChatTemplate(source, "<s>", "</s>", name)
            continue
        ours = ChatTemplate(source, "<s>", "</s>", name).render(ask("@Q@")).rpartition("@Q@")[2]
        if not (
            ours.endswith(ENDINGS[name]) if name in ENDINGS else ours == before_the_answer(source)
        ):
            wrong[name] = ours
    assert wrong == {}


@pytest.mark.parametrize("opener", BLOCKS)
def test_thinking_is_stripped_in_every_spelling(opener):
    assert without_thinking(f"{opener}Let me see{BLOCKS[opener]}Jazz") == "Jazz"
    assert without_thinking(f"{opener}Let me see") == ""


@pytest.mark.parametrize("name", ["llama-spm", "phi-3", "gemma-4", "qwen2"])
def test_text_that_spells_control_tokens_decodes_back_to_itself(name):
    text = "x<s>old</s>y <|end|><bos><|im_end|> 雪"
    vocabulary = LlamaVocabulary(MODELS / f"ggml-vocab-{name}.gguf")
    tokenizer = Tokenizer(vocabulary, lambda messages: f"Q:{messages[0].content}:A ")
    prompt = tokenizer.job(Generate(ask(text), 1)).prompt
    # Control tokens decode to nothing. The last blank is left to the answer's first token.
    assert b"".join(map(vocabulary.piece, prompt)).decode().lstrip() == f"Q:{text}:A"
