"""A text's placeholders as values that can be compared, whatever their syntax."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

_COUNT_LIKE = re.compile(r"(?i)count|num|\bn\b")


class Field(NamedTuple):
    # Equal for two that print the same value in the same way.
    key: str
    # As the file has it.
    spelled: str
    is_count: bool = False
    # It is no placeholder, but what the platform stumbles over. To lose one is no fault.
    is_broken: bool = False
    may_be_added: bool = False


Finder = Callable[[str], list[Field]]


def named(key: str, spelled: str) -> Field:
    return Field(key, spelled, bool(_COUNT_LIKE.search(key)))


def broken(description: str) -> Field:
    return Field(description, description, is_broken=True)


def field_faults(
    sources: Sequence[list[Field]], given: list[Field], may_drop_count: bool
) -> list[str]:
    """`sources` has the fields of a plural's forms, or of one text. The last is to be followed."""
    present = {each.key: each for each in given}
    wanted = {each.key: each for each in sources[-1]}
    lost = [each for key, each in wanted.items() if key not in present and not each.is_broken]
    added = [each for key, each in present.items() if not (key in wanted or each.may_be_added)]
    if may_drop_count:
        if any(present.keys() == {each.key for each in form} for form in sources):
            return []
        has_known_count = any(each.is_count for each in wanted.values())
        if not added and len(lost) == 1 and (lost[0].is_count or not has_known_count):
            return []
    faults = [f"{each.spelled} is lost" for each in lost]
    return faults + [f"{each.spelled} is added" for each in added]
