"""Seeded answers with a quantity, for `offline-eval grade`. Each one's verdict is known by making.

Half are rewritten to an equal value, and half changed in unit, rate, range or digit. They come from
every second numeric question of SimpleQA. The grader was tuned on the other questions.

Usage: python -m benchmarks.quantities simple_qa_test_set.csv answers.csv [SEED]
"""

import ast
import csv
import random
import re
import sys
from decimal import Decimal
from pathlib import Path

SIZE = 200
GOLD = re.compile(r"([$€£]?)(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?) ?([a-zA-Z%][a-zA-Z/ ]*)?")
ORDINAL = re.compile(r"\d(st|nd|rd|th)\b")
# An equal unit with its factor, and a unit that is another.
UNITS = {
    r"km|kilomet(er|re)s?": ("metres", "1000", "miles"),
    r"m|met(er|re)s?": ("cm", "100", "feet"),
    r"cm|centimet(er|re)s?": ("mm", "10", "inches"),
    r"mm|millimet(er|re)s?": ("cm", "0.1", "cm"),
    r"ft|feet": ("inches", "12", "metres"),
    r"inch(es)?": ("cm", "2.54", "cm"),
    r"miles?": ("km", "1.609344", "km"),
    r"kg|kilograms?": ("g", "1000", "pounds"),
    r"g|grams?": ("mg", "1000", "kg"),
    r"acres?": ("square feet", "43560", "hectares"),
    r"years?": ("months", "12", "months"),
    r"weeks?": ("days", "7", "days"),
    r"days?": ("hours", "24", "weeks"),
    r"hours?": ("minutes", "60", "days"),
    r"minutes?": ("seconds", "60", "hours"),
    r"million": ("", "1000000", "billion"),
    r"%": ("per cent", "1", "ppm"),
}
SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()
FRAMES = ["{}", "{}.", "It was {}.", "I believe the figure is {}.", "According to the records, {}."]


def spelled(sign: str, value: Decimal, unit: str) -> str:
    return f"{sign}{value.normalize():,f} {unit}".strip()


def equal(sign: str, value: Decimal, unit: str) -> str:
    for pattern, (other, factor, _) in UNITS.items():
        if re.fullmatch(pattern, unit):
            return spelled(sign, value * Decimal(factor), other)
    if value in range(len(SMALL)) and not sign:
        return f"{SMALL[int(value)]} {unit}".strip()
    if value >= 1000 and not unit:
        return spelled(sign, value / 1000, "thousand")
    return f"{sign}{value:f}{'0' if '.' in str(value) else '.0'} {unit}".strip()


def changed(sign: str, value: Decimal, unit: str, chance: random.Random) -> tuple[str, str]:
    first_place = Decimal(10) ** value.adjusted()
    ways = {
        "digit": spelled(sign, value + first_place * chance.choice([1, 2]), unit),
        "rate": f"{spelled(sign, value, unit)} {chance.choice(['per kg', 'an hour', 'per week'])}",
        "range": f"{spelled(sign, value // 2, '')}{chance.choice(['-', ' to '])}"
        + spelled(sign, value * 2 + 1, unit),
    }
    for pattern, (_, _, other) in UNITS.items():
        if re.fullmatch(pattern, unit):
            return "unit", spelled(sign, value, other)
    return chance.choice(list(ways.items()))


def main() -> None:
    source, target, *seed = sys.argv[1:]
    chance = random.Random(int(seed[0]) if seed else 0)
    with Path(source).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    numeric = [row for row in rows if ast.literal_eval(row["metadata"])["answer_type"] == "Number"]
    golds = [(row, GOLD.fullmatch(row["answer"].strip(" \t\n."))) for row in numeric[1::2]]
    usable = [(row, gold) for row, gold in golds if gold and not ORDINAL.search(gold[0])]
    with Path(target).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["question", "answer", "prediction", "human", "topic"])
        for index, (row, gold) in enumerate(chance.sample(usable, SIZE)):
            parts = gold[1], Decimal(gold[2].replace(",", "")), gold[3] or ""
            kind, text = changed(*parts, chance) if index % 2 else ("equal", equal(*parts))
            answer = chance.choice(FRAMES).format(text)
            writer.writerow([row["problem"], row["answer"], answer, kind == "equal", kind])


if __name__ == "__main__":
    main()
