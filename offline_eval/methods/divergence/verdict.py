"""Which file stays closest to the reference, and how far each has moved."""

from offline_eval.methods.divergence.schema import Divergence
from offline_eval.methods.verdict import Figure, Measure, Verdict, conclude, doubts, means, rank

KL = Measure("KL divergence", "passage", ".4f", "lower")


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


def verdict(result: Divergence) -> Verdict:
    cells = rank({each.subject: each for each in figures(result)})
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
    return Verdict(sentences + doubts(cells, KL.unit), [], {"": cells})
