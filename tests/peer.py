"""transformers, as the outside check on conversion, tokens and probabilities."""

import re

import huggingface_hub

from offline_eval.library import hub
from offline_eval.library.records import read_record


def checkpoint_of(name):
    record = read_record(name)
    return hub.cached_checkpoint(record.repository, record.revision) or (
        huggingface_hub.snapshot_download(
            record.repository, allow_patterns=["*.json", "*.jinja", "model*.safetensors"]
        )
    )


def _prompt(tokenizer, text):
    prompt = tokenizer.apply_chat_template(
        [{"role": "user", "content": text}],
        add_generation_prompt=True,
        tokenize=False,
        enable_thinking=False,
    )
    # transformers prints today's date, where the engine prints a fixed one.
    prompt = re.sub(r"Today's Date: [^.]*", "Today's Date: January 01, 2026", prompt, count=1)
    return re.sub(r"(?m)^Today Date: .*$", "Today Date: 01 January 2026", prompt, count=1)


def chat_tokens(checkpoint, texts):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    return [tokenizer.encode(_prompt(tokenizer, text), add_special_tokens=False) for text in texts]


def continuation_probabilities(checkpoint, questions):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    model = AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32)

    def probability(prompt, candidate):
        start = len(tokenizer.encode(prompt, add_special_tokens=False))
        tokens = tokenizer.encode(prompt + candidate, add_special_tokens=False)
        with torch.no_grad():
            logs = model(torch.tensor([tokens])).logits[0].log_softmax(-1)
        return float(sum(logs[i - 1, tokens[i]] for i in range(start, len(tokens))).exp())

    def shares(prompt, candidates):
        """A reply that goes on to "Rome." is that candidate's, and not also that of "Rome"."""
        whole = {each: probability(prompt, each) for each in candidates}
        return [
            p - sum(q for other, q in whole.items() if other != each and other.startswith(each))
            for each, p in whole.items()
        ]

    return [shares(_prompt(tokenizer, text) + start, own) for text, start, own in questions]


def pooled_states(checkpoint, question, opening, text, cue, layers):
    """For each layer, of unit states: the text's mean, its last token, and the cue's last."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    model = AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32)
    before = _prompt(tokenizer, question) + opening
    encoded = tokenizer(before + text + cue, add_special_tokens=False, return_offsets_mapping=True)
    spans = enumerate(encoded["offset_mapping"])
    inside = [i for i, (start, end) in spans if end > len(before) and start < len(before + text)]
    with torch.no_grad():
        states = model(
            torch.tensor([encoded["input_ids"]]), output_hidden_states=True
        ).hidden_states
    # The first entry is the embedding, and not a layer's output.
    unit = [torch.nn.functional.normalize(states[layer + 1][0]) for layer in layers]
    return torch.stack(
        [v for own in unit for v in (own[inside].mean(0), own[inside[-1]], own[-1])]
    ).numpy()
