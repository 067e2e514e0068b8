"""Ratings that a head was fitted on are no evidence for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from offline_eval.methods.gemba.items import Gemba
from offline_eval.methods.gemba.schema import GembaItem
from offline_eval.results.notice import Notice, warning


@dataclass
class Evidence:
    """It gathers the names of the metrics that these ratings cannot speak for."""

    fitted_on: list[str] = field(default_factory=list)
    learned_nothing: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    def usable_scores(
        self, name: str, result: Gemba, rated: Sequence[GembaItem | None]
    ) -> list[float | None]:
        """A few such ratings are left out. Where they are most, the verdict says so."""
        seen = [bool(item and item.get("fitted_on")) for item in rated]
        scores = [item["score"] if item else None for item in rated]
        if result.settings.head_learned is False:
            self.learned_nothing.append(name)
        if 2 * sum(seen) > len(seen):
            self.fitted_on.append(name)
        elif any(seen):
            text = (
                f"The head of $metric was fitted on {sum(seen):,} of the translations. "
                "They are left out."
            )
            self.notices.append(warning(text, metric=name))
            return [None if is_seen else score for score, is_seen in zip(scores, seen, strict=True)]
        return scores
