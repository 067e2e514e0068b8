"""What a platform's tool refuses or misprints, we flag. What it prints rightly, we do not."""

import json
import random
import re
from collections import Counter, defaultdict

import pytest

import offline_eval
from tests.platforms import tools

pytestmark = pytest.mark.slow

MESSAGES = 2500
WORDS = "neu Bild Ordner wurde gerade geteilt bitte warten".split()
# Each source, with translations that are right. W stands for some words.
PRINTF = {
    "W %s W %d W": ["W %s W %d", "%2$d W %1$s W", "%s: W (%d)"],
    "W %1$s W %2$d W %3$s": ["%3$s W %2$d W %1$s", "W %1$s, %2$d W %3$s"],
    "%s W %d W %s W %.2f%%": ["%s W %d W %s W %.2f %%", "%4$.2f%% W %1$s W %2$d W %3$s"],
}
PERCENT = {
    "W %s W %d W": ["W %s W %d", "%s: W (%i)"],
    "W %(name)s W %(count)d": ["%(count)d W %(name)s W", "W %(name)s (%(count)d %%)"],
}
BRACES = {
    "W {} W {}": ["{1} W {0} W", "W {} W {}"],
    "W {name} W {count:d} W {place}": ["{place} W {count:d} W {name}", "{name}, {count:d} {place}"],
}
MESSAGE_FORMAT = {
    "W {0} W {1} W": ["{1} W l''{0}", "W {0} W {1,number} W"],
    "{0} W {1,choice,1#W|1<{1} W}": ["W {0}: {1,choice,1#W|1<W {1}}", "{0} W {1} W"],
}
ICU = {
    "W {name} W <b>{place}</b>": ["<b>{place}</b> W d’{name}", "W d''{name} <b>W {place}</b>"],
    "{count, plural, one {W {name}} other {# W {name}}}": [
        "{name} {count, plural, one {W} other {# W}}",
        "{count, plural, =1 {{name} W} other {{name} W {count, number}}}",
    ],
}
I18NEXT = {
    "W {{name}} W {{count}}": ["{{ count }} W d'{{name}}", "{{name}} W {{count, number}}"],
    "$t(brand) W {{place}}": ["{{place}} W $t(brand)", "W $t(brand): {{place}} W"],
}
FLUENT = {
    "W { $name } W { -brand }": ["{ -brand } W {$name}", 'W { $name } { "W" } { -brand }'],
    "{ $count ->\n [one] W { $name }\n *[other] { $count } W { $name }\n }": [
        "{ $name } { $count ->\n [one] W\n *[other] W { $count }\n }",
        "W { NUMBER($count) } W { $name }",
    ],
}
ANDROID = {
    "W %1$s W": ["W l\\'W %1$s", '"W l\'W %1$s"', 'W \\"%s\\" W'],
    "W <b>%1$s</b>": ["W \\u00e9 <b>%1$s</b>", "<b>l\\'W %1$s</b> W"],
    "W %1$s W %2$d": ["%2$d W %1$s", "W %1$s (%2$d%%)", "<xliff:g>%1$s</xliff:g> d\\'W %2$d"],
}
LEFT_OVER = re.compile(r"[{}$#<>|*\[\]]|%(?! |\)|$)")


def generated(patterns, alphabet, seed):
    """A quarter stay right. The others get a slip of the keyboard, in or beside their syntax."""
    chance = random.Random(seed)

    def worded(pattern):
        return re.sub(r"\bW\b", lambda _: " ".join(chance.sample(WORDS, 2)), pattern)

    pairs = []
    for _ in range(MESSAGES):
        source = chance.choice(list(patterns))
        text = worded(chance.choice(patterns[source]))
        for _ in range(chance.choice([0, 1, 1, 2])):
            syntax = [m.start() for m in re.finditer(r"[^\w\s]", text)]
            place = max(0, chance.choice(syntax or [0]) + chance.randint(-1, 3))
            added = chance.choice(["", chance.choice(alphabet)])
            text = text[:place] + added + text[place + (not added or chance.random() < 0.5) :]
        pairs.append((worded(source).replace("neu", "new"), text.strip() or "leer"))
    return pairs


def flagged(folder):
    """The numbers of the messages in which a check of syntax finds something."""
    result = offline_eval.lint(data=folder)
    assert not [each for each in result.run["files"] if each["role"] == "unread"]
    found = (item["id"] for item in result.items if item["check"] in ("placeholder", "tag"))
    return {int(re.match(r"k(\d+)", identifier)[1]) for identifier in found}


def values_in(printed):
    """Of the text for many, and not for one: that may spell its count out."""
    return set(re.findall(r"VALUE[A-C]|417|2\.38|BOLD", printed.partition(" / ")[0]))


def by_printing(wanted, printed, text=""):
    if printed is None:
        return "refused"
    if values_in(wanted) - values_in(printed):
        return "wrong"
    takes_plural_for_one = "1" in printed.partition(" / ")[2] and re.search("->|plural", text)
    if takes_plural_for_one and "1" not in wanted.partition(" / ")[2]:
        return "wrong"
    is_clean = not LEFT_OVER.search(printed) and values_in(wanted) == values_in(printed)
    has_twice = any(printed.partition(" / ")[0].count(each) > 1 for each in values_in(wanted))
    has_lost_for_one = {
        v for v in values_in(wanted) if v != "417" and v not in printed.split(" / ")[-1]
    }
    return "right" if is_clean and not has_twice and not has_lost_for_one else "neither"


def check(pairs, outcomes, found):
    counts = Counter(outcomes)
    # Those that are flagged though right, or not flagged though they are not.
    unlike = defaultdict(list)
    for number, outcome in enumerate(outcomes):
        if (number in found) == (outcome == "right"):
            unlike[outcome].append(pairs[number][1])
    assert len(outcomes) == MESSAGES
    assert min(counts["refused"], counts["right"]) > 100
    assert (unlike["refused"], unlike["wrong"]) == ([], [])
    assert len(unlike["right"]) < 0.01 * counts["right"], unlike["right"]


def outcomes_of(print_all, pairs):
    wanted = print_all([source for source, _ in pairs])
    printed = print_all([text for _, text in pairs])
    texts = [text for _, text in pairs]
    return [by_printing(*each) for each in zip(wanted, printed, texts, strict=True)]


def write_po(write, flag, pairs):
    entries = [
        f'#, {flag}\nmsgctxt "k{number}"\nmsgid {json.dumps(source)}\nmsgstr {json.dumps(text)}\n'
        for number, (source, text) in enumerate(pairs)
    ]
    return write("app/de.po", tools.PO_HEADER + "".join(entries))


def write_keyed(write, names, spell, pairs):
    for side, name in enumerate(names):
        path = write(f"app/{name}", spell({f"k{n}": pair[side] for n, pair in enumerate(pairs)}))
    return next(each for each in path.parents if each.name == "app")


def android(messages):
    strings = [f'<string name="{key}">{text}</string>' for key, text in messages.items()]
    namespace = 'xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2"'
    return "\n".join([f"<resources {namespace}>", *strings, "</resources>"])


def lines(messages):
    return "".join(f"{key} = {text}\n" for key, text in messages.items())


@pytest.mark.parametrize(
    ("flag", "patterns", "printing"),
    [("c-format", PRINTF, tools.c_printf), ("python-format", PERCENT, tools.python_percent)],
)
def test_msgfmt(flag, patterns, printing, write):
    pairs = generated(patterns, "%$sdfluxi123.( )", flag)
    pairs = [(s, f"{t}\n" if n % 50 == 0 else t) for n, (s, t) in enumerate(pairs)]
    path = write_po(write, flag, pairs)
    refused = tools.refused_by_msgfmt(path)
    outcomes = [
        "refused" if number in refused else by_printing(printing(source), printing(text))
        for number, (source, text) in enumerate(pairs)
    ]
    check(pairs, outcomes, flagged(path.parent))


@pytest.mark.parametrize(
    ("flag", "patterns", "alphabet", "printing"),
    [
        ("python-format", PERCENT, "%$sdf1( )", tools.python_percent),
        ("python-brace-format", BRACES, "{}:!d01 x", tools.python_format),
    ],
)
def test_python(flag, patterns, alphabet, printing, write):
    pairs = generated(patterns, alphabet, "python")
    outcomes = outcomes_of(lambda messages: list(map(printing, messages)), pairs)
    path = write_po(write, flag, pairs)
    # What msgfmt refuses never reaches Python.
    for number in tools.refused_by_msgfmt(path):
        outcomes[number] = "refused"
    check(pairs, outcomes, flagged(path.parent))


@pytest.mark.parametrize(
    ("kind", "patterns", "alphabet"),
    [("Formatter", PRINTF, "%$sdfi012.,-#( "), ("MessageFormat", MESSAGE_FORMAT, "{}',#|01 x")],
)
def test_java(kind, patterns, alphabet, write):
    pairs = generated(patterns, alphabet, kind)
    folder = write_keyed(write, ("app.properties", "app_de.properties"), lines, pairs)
    outcomes = outcomes_of(lambda messages: tools.java(kind, messages), pairs)
    for number, (_, text) in enumerate(pairs):
        # MessageFormat swallows it.
        if (
            kind == "MessageFormat"
            and "'" in text.replace("''", "")
            and outcomes[number] == "right"
        ):
            outcomes[number] = "wrong"
    check(pairs, outcomes, flagged(folder))


@pytest.mark.parametrize(
    ("kind", "patterns", "alphabet", "names", "spell"),
    [
        ("icu", ICU, "{}',#<>/= x", ("en.json", "de.json"), json.dumps),
        ("i18next", I18NEXT, "{}$(),- x", ("en.json", "de.json"), json.dumps),
        ("fluent", FLUENT, '{}$-*[]" x', ("en/a.ftl", "de/a.ftl"), lines),
    ],
)
def test_javascript(kind, patterns, alphabet, names, spell, write):
    pairs = generated(patterns, alphabet, kind)
    folder = write_keyed(write, names, spell, pairs)
    check(pairs, outcomes_of(lambda messages: tools.node(kind, messages), pairs), flagged(folder))


def test_aapt2(write, tmp_path):
    pairs = generated(ANDROID, "\\'\"%$u1 ", "aapt2")
    # A slip in a tag makes the whole file unreadable, which other tests hold.
    tags = r"</?(?:b|xliff:g)>"
    is_xml = re.compile(r"[^<>]*(?:<(b|xliff:g)>[^<>]*</\1>[^<>]*)?")
    pairs = [(s, t if is_xml.fullmatch(t) else s) for s, t in pairs]
    names = "values/strings.xml", "values-de/strings.xml"
    folder = write_keyed(write, names, android, pairs)
    compiled = tools.aapt2(folder / names[1], tmp_path)
    wanted = tools.java("Formatter", [source for source, _ in pairs])
    printed = tools.java("Formatter", ["%" if text is None else text for text in compiled])
    outcomes = [by_printing(*each) for each in zip(wanted, printed, strict=True)]
    for number, (_, text) in enumerate(pairs):
        bare = re.sub(tags, "", text)
        has_lost_quote = bare.strip('"').count('"') > (compiled[number] or "").count('"')
        if outcomes[number] == "right" and (has_lost_quote or bare.count('"') == 1):
            outcomes[number] = "neither"
    check(pairs, outcomes, flagged(folder))
