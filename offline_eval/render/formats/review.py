"""A workbook for a person to rate: the translations most in doubt, and a random sample."""

import io
import random
from pathlib import Path

from offline_eval.methods.gemba.items import Gemba
from offline_eval.methods.gemba.ranking import compared_items
from offline_eval.methods.gemba.schema import GembaItem
from offline_eval.render.formats.data_files import write_sheet
from offline_eval.storage import writing
from offline_eval.values.request import stable_seed

_MOST_DOUBTED = 30
_RANDOM_SEGMENTS = 30
_HEADINGS = (
    "ID",
    "System",
    "Sample",
    "Source",
    "Reference",
    "Translation",
    "Score",
    "Findings",
    "Rating",
    "Comment",
)
_HOW = "Rate each translation with a number, say from 1 to 5. Higher is better."


def write_review(result: Gemba, path: Path) -> None:
    import xlsxwriter

    # Whole segments, so that a person's order of the systems can be held against the judge's.
    segments = sorted(compared_items(result.items)[1] or {item["segment"] for item in result.items})
    chance = random.Random(stable_seed(result.settings.seed, "review"))
    sampled = set(chance.sample(segments, min(len(segments), _RANDOM_SEGMENTS)))
    doubted = sorted(
        result.items, key=lambda i: (not i.get("findings"), i["score"] is not None, i["score"])
    )
    rest = sorted(
        (i for i in doubted[_MOST_DOUBTED:] if i["segment"] in sampled),
        key=lambda i: (i["segment"], i["system"]),
    )
    chosen = doubted[:_MOST_DOUBTED] + rest
    extra = list(dict.fromkeys(name for item in chosen for name in item.get("extra", {})))
    taken = {heading.lower() for heading in _HEADINGS} | {"human", "segment"}
    headings = [
        *_HEADINGS,
        "Segment",
        *(f"{n} (yours)" if n.lower() in taken else n for n in extra),
    ]
    rows = [_row(item, item["segment"] in sampled, extra) for item in chosen]
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = write_sheet(book, "review", [headings, *rows])
        sheet.write_comment(0, _HEADINGS.index("Rating"), _HOW)
    with writing(path) as scratch:
        scratch.write_bytes(content.getvalue())


def _row(item: GembaItem, sampled: bool, extra: list[str]) -> list[object]:
    findings = "\n".join(f"{each['check']}: {each['detail']}" for each in item.get("findings", []))
    return [
        item.get("id") or str(item["segment"]),
        item["system"],
        "random" if sampled else "doubtful",
        *(item["source"], item["reference"], item["translation"]),
        None if item["score"] is None else round(item["score"], 2),
        *(findings, None, None, item["segment"]),
        *(item.get("extra", {}).get(name) for name in extra),
    ]
