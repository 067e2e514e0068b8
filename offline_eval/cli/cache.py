import json

from offline_eval.cli import options, output
from offline_eval.render.layout import Table
from offline_eval.text.words import file_size


def info(as_json: options.Json = False) -> None:
    """Say what is stored on this machine, and where."""
    from offline_eval.admin.cache import cache_info
    from offline_eval.storage import home

    stored = cache_info()
    if as_json:
        output.print_json(json.dumps(stored))
        return
    rows = [
        [
            row["path"].removeprefix(str(home()))[1:],
            file_size(row["size"]),
            row["holds"],
            "can quote it" if row["can_hold_text"] else "none",
        ]
        for row in stored
    ]
    headings = ["Name", ">Size", "Holds", "Your text"] if rows else []
    note = "Nothing else is stored, but for the files that you name with -o."
    output.print_tables(
        [Table(f"In {home()}" if rows else f"In {home()}: nothing", headings, rows, [note])]
    )


def clear() -> None:
    """Remove all cached replies and judge checks. Models stay."""
    from offline_eval.admin.cache import clear_cache

    output.say(f"Cleared. Replies removed: {clear_cache():,}.")
