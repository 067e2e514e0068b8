"""Fluent's messages: their variables, their references and their variants."""

from collections.abc import Container, Iterator
from typing import Any

from fluent.syntax import ast

from offline_eval.text.locales import CATEGORIES, needed_branches, serves_one_count

_BUILT_IN = ("NUMBER()", "DATETIME()", "PLATFORM()")


def fluent_faults(
    source: Any, translation: Any, language: str | None, defined: Container[str], is_term: bool
) -> list[str]:
    """Both are patterns of fluent.syntax. `defined` has the keys of the translation's language."""
    known = set(_names(source))
    used = list(dict.fromkeys(_names(translation)))
    faults = []
    for name in used:
        # A term's variables are its own parameters, which each language chooses.
        if name in known or name in defined or name in _BUILT_IN or (is_term and name[0] == "$"):
            continue
        faults.append(f"{name} is added" if name[0] == "$" else f"{name} is not defined")
    shown = set(_shown(translation, every_variant=True))
    lost = [name for name in dict.fromkeys(_shown(source)) if name not in shown]
    # One term may stand for another.
    refers = any(name[0] != "$" for name in shown)
    faults += [f"{name} is lost" for name in lost if name[0] == "$" or not refers]
    originals = {_selector(each): each for each in _selects(source)}
    for select in [] if is_term else _selects(translation):
        faults += _variant_faults(select, originals.get(_selector(select)), language)
    if not faults:
        faults += _lost_in_variants(source, translation, language)
    return list(dict.fromkeys(faults))


def _variant_faults(select: Any, original: Any, language: str | None) -> Iterator[str]:
    if original is None or not _selector(select).startswith("$"):
        return
    models = [_key(each) for each in original.variants]
    keys = [_key(each) for each in select.variants]
    is_plural = all(key in CATEGORIES or key[0].isdecimal() for key in models)
    # The default is taken whatever its name is.
    for key in (_key(each) for each in select.variants if not each.default):
        if is_plural and key not in CATEGORIES and not key[0].isdecimal():
            yield f"{key} is no plural form"
        elif not is_plural and key not in models:
            yield f"the variant {key} is added"
    if not is_plural:
        wanted = (_key(each) for each in original.variants if not each.default)
        yield from (f"the variant {key} is lost" for key in wanted if key not in keys)
    elif "one" in models and len(keys) > 1:
        present = {{"0": "zero", "1": "one", "2": "two"}.get(key, key) for key in keys}
        absent = [key for key in needed_branches(language) if key not in present]
        yield from (f"the variant {key} is missing" for key in absent)


def _lost_in_variants(source: Any, translation: Any, language: str | None) -> Iterator[str]:
    """A plural's form shows what the source's default does. One for one count may spell it out."""
    wanted = {name for name in _shown(source) if name[0] == "$"}
    models = {_key(v): v for select in _selects(source) for v in select.variants}
    for select in _selects(translation):
        for variant in select.variants:
            key = _key(variant)
            if key not in CATEGORIES and not variant.default:
                continue
            lost = wanted - set(_shown(translation, chosen=variant))
            if not variant.default and serves_one_count(key, language):
                lost.discard(_selector(select))
                lost &= set(_shown(source, chosen=models.get(key)))
            # A variant inside another is reached only through that.
            if _reaches(translation, select):
                yield from (f"{name} is lost in the variant {key}" for name in sorted(lost))


def _reaches(pattern: Any, select: Any) -> bool:
    return any(getattr(each, "expression", None) is select for each in pattern.elements)


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for value in vars(node).values():
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.SyntaxNode):
                yield from _nodes(child)


def _selects(pattern: Any) -> list[Any]:
    return [node for node in _nodes(pattern) if isinstance(node, ast.SelectExpression)]


def _names(node: Any) -> Iterator[str]:
    for each in _nodes(node):
        if isinstance(each, ast.VariableReference):
            yield f"${each.id.name}"
        elif isinstance(each, ast.TermReference):
            yield f"-{each.id.name}"
        elif isinstance(each, ast.MessageReference):
            yield each.id.name + (f".{each.attribute.name}" if each.attribute else "")
        elif isinstance(each, ast.FunctionReference):
            yield f"{each.id.name}()"


def _shown(pattern: Any, every_variant: bool = False, chosen: Any = None) -> Iterator[str]:
    """The names that are printed, with each default variant unless `chosen` is beside it."""
    for element in pattern.elements:
        expression = getattr(element, "expression", None)
        if not isinstance(expression, ast.SelectExpression):
            yield from (name for name in _names(element) if not name.endswith("()"))
            continue
        taken = [each for each in expression.variants if each is chosen or every_variant]
        for variant in taken or [each for each in expression.variants if each.default]:
            yield from _shown(variant.value, every_variant, chosen)


def _selector(select: Any) -> str:
    names = list(_names(select.selector))
    return next((name for name in names if name[0] == "$"), names[0] if names else "")


def _key(variant: Any) -> str:
    return str(getattr(variant.key, "name", None) or variant.key.value)
