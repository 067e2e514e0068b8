"""The reference model predicts each token of some passages, and then each other file does."""

import dataclasses
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from offline_eval.errors import InputError
from offline_eval.results.figures import Figure, Measure, ranking
from offline_eval.results.method import Method
from offline_eval.results.notice import caveat
from offline_eval.results.privacy import ModelName, Public
from offline_eval.results.record import ModelFacts, model_facts
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings, setting
from offline_eval.results.wording import conclude, doubts
from offline_eval.stats.grouping import means
from offline_eval.stats.intervals import Interval, mean_interval
from offline_eval.stats.sampling import sample
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in
from offline_eval.values.predictions import GAPS, likeliest_type, unpack
from offline_eval.values.request import Generate, Model, Predict, ask, stable_seed

# The tokens kept at each position. docs/picking-a-model.md gives the error of that.
KEPT = 1024
_REPLY_TOKENS = 80
_PASSAGE_CHARACTERS = 800
# Each takes about 2 MB, in memory and in the cache.
_MOST_PASSAGES = 400

KL = Measure("KL divergence", "passage", ".4f", "lower")


@dataclass(frozen=True, kw_only=True)
class DivergenceSettings(Settings):
    title = "divergence"

    models: list[ModelFacts] = setting("model")
    against: ModelFacts = setting("against", condition=True)
    # "text" for the user's, or "replies" for the reference model's own.
    passages: Public = setting("data", condition=True)
    data_hash: Public = setting("data", "", condition=True)
    kept: int = setting("kept", condition=True)
    seed: int = setting("seed")

    def models_run(self) -> list[ModelFacts]:
        return [self.against, *self.models]


class DivergenceRow(TypedDict):
    model: ModelName
    kl: float
    kl_ci: Interval | None
    same_top: float
    perplexity: float
    reference_perplexity: float
    tokens: int


class PassageItem(TypedDict):
    model: ModelName
    passage: int
    tokens: int
    kl: float
    same_top: float
    perplexity: float


Divergence = Result[DivergenceSettings, DivergenceRow, PassageItem]


def sample_passages(lines: Sequence[str], limit: int | None, seed: int) -> list[str]:
    texts = sample(_as_passages(lines), limit, seed)
    if len(texts) > _MOST_PASSAGES:
        raise InputError(
            f"The text has {len(texts):,} passages, over {_MOST_PASSAGES}. Set `limit=100`."
        )
    return texts


def _as_passages(lines: Sequence[str]) -> list[str]:
    """Whole lines where they fit, so that a passage starts where a thought does."""
    passages = [""]
    for line in lines:
        for part in textwrap.wrap(line, _PASSAGE_CHARACTERS):
            if passages[-1] and len(passages[-1]) + len(part) >= _PASSAGE_CHARACTERS:
                passages.append("")
            passages[-1] += f"\n{part}" if passages[-1] else part
    return passages


def settings_for(
    reference: Model, models: Sequence[Model], has_text: bool, seed: int
) -> DivergenceSettings:
    if not models:
        raise InputError("Give at least one model in `models`, to hold against the reference.")
    for model in models:
        if model.info.vocabulary_hash != reference.info.vocabulary_hash:
            raise InputError(
                f"{model.info.name} and {reference.info.name} have different vocabularies, so "
                "their predictions cannot be compared. Give files of one model."
            )
    return DivergenceSettings(
        models=[model_facts(model.info) for model in models],
        against=model_facts(reference.info),
        passages="text" if has_text else "replies",
        kept=min(KEPT, reference.info.vocabulary),
        seed=seed,
    )


def passages_of(
    reference: Model, texts: Sequence[str] | None, settings: DivergenceSettings
) -> list[Predict]:
    if texts is not None:
        return [
            Predict((), text, settings.kept, name=f"passage {n}") for n, text in enumerate(texts, 1)
        ]
    prompts = built_in("divergence-prompts.txt").splitlines()
    requests = [
        Generate(ask(text), _REPLY_TOKENS, temperature=1.0, seed=stable_seed(settings.seed, text))
        for text in prompts
    ]
    replies = zip(requests, reference.generate(requests, "writing passages"), strict=True)
    if passages := [Predict(q.messages, a.text, settings.kept) for q, a in replies if a.text]:
        return passages
    raise InputError(f"{reference.info.name} gives only empty replies. Give your own `text`.")


def predictions(
    reference: Model, models: Sequence[Model], passages: Sequence[Predict]
) -> tuple[list[str], list[list[str]]]:
    """The reference's, and each model's gaps to them. One model is in memory at a time."""
    likeliest = reference.predict(passages, "predicting")
    reference.close()
    requests = [
        dataclasses.replace(each, against=predicted)
        for each, predicted in zip(passages, likeliest, strict=True)
    ]
    gaps = []
    for model in models:
        gaps.append(model.predict(requests, "predicting"))
        model.close()
    return likeliest, gaps


def divergence(
    reference: Model,
    models: Sequence[Model],
    passages: Sequence[Predict],
    settings: DivergenceSettings,
) -> Divergence:
    likeliest, gaps = predictions(reference, models, passages)
    kind = likeliest_type(settings.kept)
    perplexity = _perplexity(
        np.concatenate([unpack(each, kind)["surprise"].copy() for each in likeliest])
    )
    result: Divergence = Result(
        "divergence",
        dataclasses.replace(settings, data_hash=short_hash(*(each.text for each in passages))),
        [],
        [],
    )
    for model, replies in zip(models, gaps, strict=True):
        name = model.info.name
        unpacked = [unpack(reply, GAPS) for reply in replies]
        result.items += [_item(name, number, each) for number, each in enumerate(unpacked, 1)]
        result.summary.append(_row(name, unpacked, perplexity))
        if model.info.fingerprint != reference.info.fingerprint:
            text = "$model is another model than the reference, so this is no cost of quantizing."
            result.notices.append(caveat(text, model=name))
    result.summary.sort(key=lambda row: row["kl"])
    return result


def _item(model: str, number: int, gaps: np.ndarray) -> PassageItem:
    return {
        "model": model,
        "passage": number,
        "tokens": len(gaps),
        "kl": float(gaps["kl"].mean(dtype=float)),
        "same_top": float(gaps["same_top"].mean()),
        "perplexity": _perplexity(gaps["surprise"]),
    }


def _row(model: str, passages: Sequence[np.ndarray], reference_perplexity: float) -> DivergenceRow:
    whole = _item(model, 0, np.concatenate(passages))
    # A passage's tokens go together, so the interval is over passages, weighted by their length.
    excess = np.array([(each["kl"] - whole["kl"]).sum(dtype=float) for each in passages])
    spread = whole["kl"] + excess * len(passages) / whole["tokens"]
    return {
        "model": model,
        "kl": whole["kl"],
        "kl_ci": mean_interval(spread, (0, math.inf)),
        "same_top": whole["same_top"],
        "perplexity": whole["perplexity"],
        "reference_perplexity": reference_perplexity,
        "tokens": whole["tokens"],
    }


def _perplexity(surprises: np.ndarray) -> float:
    return math.exp(surprises.mean(dtype=float))


def figures(result: Divergence) -> list[Figure]:
    found = []
    for row in result.summary:
        passages = [item for item in result.items if item["model"] == row["model"]]
        weight = len(passages) / row["tokens"]
        scores = means((i["passage"], i["kl"] * i["tokens"] * weight) for i in passages)
        terms = result.settings.conditions()
        found.append(
            Figure(row["model"], KL, row["kl"], row["kl_ci"], len(passages), terms, scores)
        )
    return found


def decide(result: Divergence) -> None:
    result.rankings = [ranking(figures(result))]


def conclusions(result: Divergence) -> list[str]:
    cells = result.cells
    against = result.settings.against
    sentences = [
        f"{row['model']} picks the same likeliest token as {against['name']} at "
        f"{row['same_top']:.1%} of {row['tokens']:,} positions (KL divergence {row['kl']:.4f})."
        for row in result.summary
    ]
    if len(cells) > 1:
        lead, *_ = conclude(cells, KL)
        sentences.insert(0, f"By closeness to {against['name']}: {lead}")
    # Not a caveat, since those carry over into comparisons, which show no perplexity.
    if result.settings.passages == "replies":
        sentences.append(
            f"The passages are the replies of {against['name']}, which favours it in perplexity."
        )
    return sentences + doubts(cells, KL.unit)


METHOD = Method(
    DivergenceSettings, (DivergenceRow, PassageItem), conclusions, decide, figures=figures
)
