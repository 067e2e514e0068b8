import json

from offline_eval.cli import options, output


def info(as_json: options.Json = False) -> None:
    """Say what is stored on this machine, and where."""
    from offline_eval.admin.cache import cache_info
    from offline_eval.render.sheet import Sheet, file_size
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
    output.print_sheets([Sheet(f"In {home()}" + ": nothing" * (not rows), headings, rows, [note])])


def clear() -> None:
    """Remove the journal's replies, damaged journals and verdicts. Models stay."""
    from offline_eval.admin.cache import clear_cache

    output.say(f"Cleared. Replies removed from the journal: {clear_cache():,}.")
