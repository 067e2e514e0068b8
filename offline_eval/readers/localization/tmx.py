"""TMX translation memories, which can hold any number of languages."""

from xml.etree.ElementTree import Element

from offline_eval.errors import InputError
from offline_eval.readers.localization.units import Bilingual, Unit
from offline_eval.readers.localization.xml import inline_text
from offline_eval.readers.text import File, ReadContext
from offline_eval.text.words import counted, listing
from offline_eval.values.dataset import LanguagePair


def read_tmx(
    root: Element, path: File, pair: LanguagePair | None, context: ReadContext
) -> Bilingual:
    languages = list(dict.fromkeys(map(_language, root.iter("tuv"))))
    stated = next((header.get("srclang") for header in root.iter("header")), None)
    source = _among(pair.source.tag if pair else stated or "", languages)
    others = [each for each in languages if each != source]
    target = _among(pair.target.tag, others) if pair else others[0] if len(others) == 1 else None
    if not source or not target:
        raise InputError(
            f"{path} holds {listing(languages) or 'no language'}. "
            "Name the source and the target among them with `languages`."
        )
    units = []
    entries = root.findall("body/tu")
    for entry in entries:
        texts = [(_language(each), inline_text(each.find("seg"))) for each in entry.findall("tuv")]
        first = dict(reversed(texts))
        if source in first and target in first:
            notes = " ".join(map(inline_text, entry.findall("note")))
            extra = (("note", notes),) if notes else ()
            units.append(Unit(entry.get("tuid"), first[source], first[target], extra))
    if len(units) < len(entries):
        lacking = counted(len(entries) - len(units), "unit")
        context.warnings.append(f"{path}: left out {lacking} without {source} or {target}.")
    return Bilingual(units, source, target)


def _language(variant: Element) -> str:
    return variant.get("lang", "").lower().replace("_", "-")


def _among(tag: str, languages: list[str]) -> str | None:
    """de stands for de-DE, where that is the only German."""
    tag = tag.lower().replace("_", "-")
    alike = [each for each in languages if each.partition("-")[0] == tag.partition("-")[0]]
    return tag if tag in languages else alike[0] if len(alike) == 1 else None
