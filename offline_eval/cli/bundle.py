from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from offline_eval.cli import output
from offline_eval.errors import InputError
from offline_eval.outputs import check_writable
from offline_eval.storage import home
from offline_eval.text.words import file_size
from offline_eval.version import __version__


def create(
    path: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The file to write.")
    ] = Path("offline-eval.bundle"),
    models: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="MODEL", help="A model of any kind to include. Repeat it."),
    ] = None,
    extra: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="encoder, transcriber or cluster. Repeat it.",
            show_default="those that the models need",
        ),
    ] = None,
    head: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A head of your own to include. Repeat it.")
    ] = None,
    models_only: Annotated[bool, Option("--models-only", help="Include no program.")] = False,
) -> None:
    """Write one file with the program, its dependencies and models. Uses the network."""
    from offline_eval.bundle.create import create_bundle
    from offline_eval.library.fingerprint import read_sha256

    check_writable(path, [""])
    if models_only and (extra or not (models or head)):
        raise InputError(
            "--models-only needs at least one --model or --head, and takes no --extra."
        )
    manifest = create_bundle(
        path, models or [], None if models_only else extra or [], output.say, head or []
    )
    for name, licence in manifest["licences"].items():
        output.say(f"{name}: licence {licence or 'not stated; check it before you pass this on'}.")
    if manifest["cpu"]:
        output.say(f"Its program needs a CPU with {', '.join(manifest['cpu'])}.")
    python = manifest["platform"]["python"].split()[1] if manifest["platform"] else "3"
    size = file_size(path.stat().st_size)
    output.say(f"Wrote {size}. Install it with `python{python} {path.name}`. Its SHA-256:")
    # By its name alone, so that sha256sum -c works wherever the file is carried.
    output.print_text(f"{read_sha256(path)}  {path.name}")


def install(
    bundle: Annotated[Path, Argument(help="A file from `bundle create`.")],
    target: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="An empty folder for the bundle's program.",
            show_default="in the home folder, if its version is another",
        ),
    ] = None,
    models_only: Annotated[
        bool, Option("--models-only", help="Install no program, whatever its platform.")
    ] = False,
) -> None:
    """Check a bundle, and install its models and its program."""
    from offline_eval.bundle import installer
    from offline_eval.library.records import clear_dead_staging

    try:
        manifest = installer.read_manifest(bundle)
        if models_only:
            target = None
        else:
            installer.check_platform(manifest)
            if target is None and manifest["version"] != __version__:
                target = installer.program_folder(manifest, home())
        installer.install(bundle, home(), target and target.absolute(), output.say)
    except installer.BundleError as error:
        raise InputError(f"{error} Nothing was changed.") from None
    clear_dead_staging()
