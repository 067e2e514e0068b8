"""lint's false alarms on people's translations, what it finds of seeded damage, and its speed."""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.memory import watched
from offline_eval.checks.linter import Linter
from offline_eval.readers.text import clean
from offline_eval.values.translations import Hypothesis

TAGS = [("<b>", "</b>"), ('<a href="x.html">', "</a>"), ('<g id="1">', "</g>")]
PLACEHOLDERS = ["%s", "%1$d", "{0}", "{name}", "%(n)s", "{n, plural, one {# x} other {# xs}}"]
LINTER = Linter(None, None)


def references(data: Path) -> list[Hypothesis]:
    """Each as a translation with no reference. The odd ones were not looked at in tuning."""
    pairs = []
    for path in sorted((data / "wmt22-sample/references").iterdir()):
        source = data / "wmt22-sample/sources" / f"{path.name.partition('.')[0]}.txt"
        lines = (each.read_text("utf-8").split("\n") for each in (source, path))
        pairs += [("wmt22", *both) for both in zip(*lines, strict=True)]
    for path in sorted((data / "mqm-pool").glob("*.jsonl")):
        rows = map(json.loads, path.read_text("utf-8").splitlines())
        pairs += dict.fromkeys((path.stem[:3], r["source"], r["reference"]) for r in rows)
    kept = [each for each in pairs if each[1] and each[2]]
    return [Hypothesis(name, n, clean(s), clean(t)) for n, (name, s, t) in enumerate(kept)]


def damaged(each: Hypothesis, chance: random.Random) -> Iterator[tuple[str, Hypothesis]]:
    source = each.source
    text = each.translation
    if numbers := [m for m in re.finditer(r"\d+", text) if m[0] in re.findall(r"\d+", source)]:
        place = chance.randrange(*chance.choice(numbers).span())
        digit = chance.choice("0123456789".replace(text[place], ""))
        yield "number", replace(each, translation=text[:place] + digit + text[place + 1 :])
    start, end = chance.choice(TAGS)
    spoiled = chance.choice(
        [
            ("", ""),
            (start, ""),
            ("", end),
            (end, start),
            (start[:-1], end),
            (start * 2, end),
            ("<i>", "</i>"),
        ]
    )
    yield "tag", replace(each, source=start + source + end, translation=text.join(spoiled))
    name = chance.choice(PLACEHOLDERS)
    cut = chance.randrange(len(name) if "plural" not in name else 10)
    other = chance.choice([each for each in PLACEHOLDERS if each != name])
    broken = chance.choice(
        ["", other, name[:cut] + name[cut + 1 :], name.upper().replace("0", "1")]
    )
    if broken.replace(" ", "") != name.replace(" ", ""):
        yield (
            "placeholder",
            replace(each, source=f"{source} {name}", translation=f"{text} {broken}"),
        )


def measure(texts: list[Hypothesis]) -> tuple[dict[str, float], dict[str, float]]:
    """The share that each check flags, and the share of damage that it finds."""
    checks = [{fault["check"] for fault in LINTER.faults(each)} for each in texts]
    flagged = {name: sum(name in own for own in checks) / len(texts) for name in LINTER.checks}
    tried = Counter()
    found = Counter()
    chance = random.Random(0)
    for each, own in zip(texts, checks, strict=True):
        for check, spoiled in damaged(each, chance):
            if check not in own:
                tried[check] += 1
                found[check] += any(fault["check"] == check for fault in LINTER.faults(spoiled))
    return flagged, {check: found[check] / tried[check] for check in tried}


def main() -> None:
    texts = references(Path(sys.argv[1]))
    for title, part in (("tuning half", texts[::2]), ("held-out half", texts[1::2])):
        for name, shares in zip(("flagged", "damage found"), measure(part), strict=True):
            print(
                f"{title}, {len(part):,} segments, {name}:",
                *(f"{k} {v:.2%}" for k, v in shares.items()),
            )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "t.jsonl"
        many = (texts[n % len(texts)] for n in range(100_000))
        path.write_text(
            "\n".join(json.dumps({"source": h.source, "mt": h.translation}) for h in many)
        )
        seconds, peak = watched(["lint", "--data", path])
    print(f"100,000 segments: {seconds:.1f} s, {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
