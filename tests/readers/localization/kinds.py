"""A right project of each kind, with two files for each language."""

import json
from collections.abc import Callable
from typing import NamedTuple
from xml.sax.saxutils import escape

WORDS = {"en": "Keep", "de": "Behalte", "pl": "Zachowaj", "ja": "保持", "pt-BR": "Guarde"}
TABLES = ("shop", "help")


def messages(language, placeholder):
    word = WORDS[language]
    return {
        "placeholder": f"{word} {placeholder}",
        "tag": f"{word} <b>{word}</b>",
        "number": f"{word} 275",
    }


def android(texts, *_):
    strings = "".join(f'<string name="{key}">{text}</string>' for key, text in texts.items())
    return f"<resources>{strings}</resources>"


def po(texts, sources, language):
    header = f'msgid ""\nmsgstr "Language: {language}\\n"\n'
    flags = {key: "#, c-format\n" if "%" in sources[key] else "" for key in texts}
    entries = [
        f'{flags[k]}msgctxt "{k}"\nmsgid "{sources[k]}"\nmsgstr "{texts[k]}"\n' for k in texts
    ]
    return "\n".join([header, *entries])


def xliff(texts, sources, language):
    units = "".join(
        f'<trans-unit id="{key}"><source>{escape(sources[key])}</source>'
        f"<target>{escape(text)}</target></trans-unit>"
        for key, text in texts.items()
    )
    languages = f'source-language="en" target-language="{language}"'
    return f'<xliff version="1.2"><file {languages}><body>{units}</body></file></xliff>'


def flat(texts, *_):
    return json.dumps(texts)


def extension(texts, *_):
    defined = {"placeholders": {"name": {"content": "$1"}}}
    return json.dumps({key: {"message": text, **defined} for key, text in texts.items()})


def lines(form):
    return lambda texts, *_: "".join(form.format(key, text) for key, text in texts.items())


class Kind(NamedTuple):
    # With {table}, and {code} as the platform spells the language.
    path: str
    placeholder: str
    spell: Callable
    code: Callable = lambda language: language


def underscored(language):
    return language.replace("-", "_")


KINDS = {
    "Android": Kind(
        "res/values{code}/{table}.xml",
        "%1$s",
        android,
        lambda language: "" if language == "en" else "-" + language.replace("-", "-r"),
    ),
    "Apple": Kind("{code}.lproj/{table}.strings", "%@", lines('"{}" = "{}";\n')),
    "gettext": Kind("locale/{code}/LC_MESSAGES/{table}.po", "%s", po, underscored),
    "i18next": Kind("locales/{code}/{table}.json", "{{name}}", flat),
    "ICU": Kind("{table}.{code}.json", "{name, select, other {{name}}}", flat),
    "JSON": Kind("{code}/pages/{table}.json", "{name}", flat),
    "WebExtension": Kind("{table}/_locales/{code}/messages.json", "$NAME$", extension, underscored),
    "Fluent": Kind("{code}/{table}.ftl", "{ $name }", lines("{} = {}\n")),
    "Flutter": Kind("l10n/{table}_{code}.arb", "{name}", flat, underscored),
    "Java": Kind(
        "{table}{code}.properties",
        "{0}",
        lines("{}={}\n"),
        lambda language: "" if language == "en" else "_" + underscored(language),
    ),
    "XLIFF": Kind("{code}/{table}.xlf", "{0}", xliff),
}


def files_of(kind, languages, changed=None):
    """By language and table: the path and the content. `changed` may alter a file's texts."""
    files = {}
    for language in ("en", *languages):
        for table in TABLES:
            texts, sources = (
                {f"{table}_{key}": text for key, text in messages(each, kind.placeholder).items()}
                for each in (language, "en")
            )
            texts = changed(language, table, texts) if changed else texts
            path = kind.path.format(code=kind.code(language), table=table)
            files[language, table] = path, kind.spell(texts, sources, language)
    return files


def saved(files, folder):
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    return folder
