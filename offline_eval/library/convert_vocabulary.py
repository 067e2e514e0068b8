"""Write a checkpoint's byte-level BPE tokenizer and its chat template into a GGUF."""

import json
from pathlib import Path
from typing import Any

import gguf

_LLAMA3_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def pre_tokenizer(tokenizer: dict[str, Any]) -> str | None:
    """llama.cpp's name for the way that this tokenizer splits text, if it is a known one."""
    splitter = tokenizer.get("pre_tokenizer") or {}
    if splitter.get("type") == "ByteLevel" and not tokenizer.get("normalizer"):
        plain = splitter.get("use_regex", True) and not splitter.get("add_prefix_space")
        # Granite's. llama.cpp's "refact" would split the blanks before a digit otherwise.
        return "gpt-2" if plain else None
    steps = splitter.get("pretokenizers", [])
    if tokenizer.get("normalizer") or [step["type"] for step in steps[1:]] != ["ByteLevel"]:
        return None
    if steps[0].get("individual_digits"):
        return "smollm"
    if steps[0].get("pattern") != {"Regex": _LLAMA3_SPLIT}:
        return None
    # Both split alike. Llama 3 then takes a word whole if it is a token, and OLMo 2 merges.
    return "llama-bpe" if tokenizer["model"].get("ignore_merges") else "dbrx"


def write_vocabulary(writer: gguf.GGUFWriter, checkpoint: Path, config: dict[str, Any]) -> None:
    tokenizer = read_json(checkpoint / "tokenizer.json")
    settings = read_json(checkpoint / "tokenizer_config.json")
    texts = [f"[PAD{token}]" for token in range(config["vocab_size"])]
    types = [gguf.TokenType.UNUSED] * len(texts)
    for text, token in tokenizer["model"]["vocab"].items():
        texts[token] = text
        types[token] = gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        texts[added["id"]] = added["content"]
        types[added["id"]] = kind
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(str(pre_tokenizer(tokenizer)))
    writer.add_token_list(texts)
    writer.add_token_types(types)
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    for role, add in (("bos", writer.add_bos_token_id), ("eos", writer.add_eos_token_id)):
        if (special := _special_token(role, settings, config, texts)) is not None:
            add(special)
    writer.add_add_bos_token("SpecialToken" in _single_text_templates(tokenizer))
    template_file = checkpoint / "chat_template.jinja"
    if template_file.is_file():
        writer.add_chat_template(template_file.read_text("utf-8"))
    elif settings.get("chat_template"):
        writer.add_chat_template(settings["chat_template"])


def _special_token(
    role: str, settings: dict[str, Any], config: dict[str, Any], texts: list[str]
) -> int | None:
    named = settings.get(f"{role}_token")
    if named:
        return texts.index(named["content"] if isinstance(named, dict) else named)
    token = config.get(f"{role}_token_id")
    return token[0] if isinstance(token, list) else token


def _single_text_templates(tokenizer: dict[str, Any]) -> str:
    processor = tokenizer.get("post_processor") or {}
    return json.dumps([step.get("single") for step in processor.get("processors", [processor])])
