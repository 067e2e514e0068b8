import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
import zipfile

import pytest

from offline_eval.bundle import installer
from offline_eval.bundle.create import create_bundle, write_archive
from offline_eval.bundle.installer import BundleError
from offline_eval.bundle.wheels import write_own_wheel
from offline_eval.storage import home as library_home
from tests.conftest import ROOT
from tests.gguf_files import CHAT, write_gguf


@pytest.fixture
def bundle(tmp_path):
    path = tmp_path / "models.bundle"
    model = write_gguf(tmp_path / "My Owl.gguf", CHAT | {"general.license": "mit"})
    create_bundle(path, [str(model)], None, lambda _: None)
    return path


@pytest.fixture
def far(tmp_path):
    """The home on the other machine, which does not exist yet."""
    return tmp_path / "far" / "home"


def forged(path, files, **fields):
    listed = {
        n: {"size": len(d), "sha256": hashlib.sha256(d).hexdigest()} for n, d in files.items()
    }
    manifest = {"format": 1, "version": "9", "platform": None, "cpu": [], "program_size": 0}
    sources = {name: path.with_name(f"source-{index}") for index, name in enumerate(files)}
    for name, source in sources.items():
        source.write_bytes(files[name])
    write_archive(path, manifest | {"files": listed} | fields, sources)
    return path


def run_installer(path, home, *options):
    # -S hides all installed packages: the installer gets the standard library alone.
    environment = os.environ | {"OFFLINE_EVAL_HOME": str(home)}
    command = [sys.executable, "-I", "-S", path, *options]
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_python_alone_installs_a_bundles_models_with_their_licences(bundle, far, cli):
    assert run_installer(bundle, far).returncode == 0
    there = {"OFFLINE_EVAL_HOME": str(far)}
    model = json.loads(cli("models", "list", "--json", env=there).stdout)[0]
    assert (model["name"], model["licence"]) == ("My-Owl", "mit")
    assert "all hashes match" in cli("models", "verify", "My-Owl", env=there).stdout
    cli("bundle", "install", bundle, env=there)


def test_a_pulled_model_crosses_with_its_card_and_then_runs(small, cli, tmp_path, far):
    path, there = tmp_path / "b", {"OFFLINE_EVAL_HOME": str(far)}
    printed = cli("bundle", "create", "-o", path, "-m", small, "--models-only").stdout
    assert printed.split() == [hashlib.sha256(path.read_bytes()).hexdigest(), path.name]
    cli("bundle", "install", path, env=there)
    assert (far / "models" / small / "README.md").is_file()
    assert f"passed with {small}" in cli("doctor", "-m", small, env=there).stdout


def test_a_damaged_bundle_changes_nothing(bundle, far):
    data = bundle.read_bytes()
    weights = data.index(b"GGUF") + 100
    flipped = data[:weights] + bytes([data[weights] ^ 1]) + data[weights + 1 :]
    for damaged in (flipped, data[:weights], data[:600], b"", data.replace(b'"files"', b'"fills"')):
        bundle.write_bytes(damaged)
        with pytest.raises(BundleError, match="damaged"):
            installer.install(bundle, far, None, print)
    assert not far.parent.exists()


@pytest.mark.parametrize(
    "name",
    [
        "../x",
        "/x",
        "models/../x",
        "models/a/../../x",
        "models/a/..",
        "models/a\\..\\x/y",
        "x",
        "models/x",
    ],
)
def test_a_path_that_leaves_its_folder_changes_nothing(tmp_path, far, name):
    done = run_installer(forged(tmp_path / "b", {"models/a/m.gguf": b"1", name: b"2"}), far)
    assert (done.returncode, far.parent.exists()) == (2, False)
    assert "leaves its folder" in done.stderr


def test_a_link_in_place_of_a_file_changes_nothing(tmp_path, far):
    path = forged(tmp_path / "b", {"models/a/m": b""})
    manifest = json.dumps(installer.read_manifest(path)).encode()
    first, link = tarfile.TarInfo("manifest.json"), tarfile.TarInfo("models/a/m")
    first.size, link.type, link.linkname = (
        len(manifest),
        tarfile.SYMTYPE,
        str(tmp_path / "source-0"),
    )
    with tarfile.open(path, "w") as archive:
        archive.addfile(first, io.BytesIO(manifest))
        archive.addfile(link)
    with pytest.raises(BundleError, match="damaged"):
        installer.install(path, far, None, print)
    assert not far.parent.exists()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"platform": installer.this_platform() | {"python": "cpython 3.99"}},
            "needs cpython 3.99",
        ),
        ({"platform": installer.this_platform() | {"system_version": "99.0"}}, "macOS 99.0"),
        ({"program_size": 10**18}, "GB free"),
        ({"format": 2}, "later offline-eval"),
        ({}, "does not work here"),
    ],
)
def test_a_program_that_cannot_be_installed_changes_nothing(tmp_path, far, cli, fields, message):
    path = forged(tmp_path / "b", {"models/a/m": b"1", "wheels/pip-1.whl": b"2"}, **fields)
    assert message in run_installer(path, far).stderr
    done = cli("bundle", "install", path, code=2, env={"OFFLINE_EVAL_HOME": str(far)})
    assert message in done.stderr
    assert not far.parent.exists()


def test_another_model_of_the_same_name_is_never_replaced(bundle, far):
    mine = write_gguf(far / "models/My-Owl/My Owl.gguf", CHAT)
    before = mine.read_bytes()
    assert "differs from the bundle's" in run_installer(bundle, far).stderr
    assert mine.read_bytes() == before


@pytest.mark.parametrize("data_home", ["", "/data"])
def test_the_installer_finds_the_home_that_the_program_uses(monkeypatch, data_home):
    monkeypatch.delenv("OFFLINE_EVAL_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", data_home)
    assert installer.default_home() == library_home()


def test_our_own_wheel_holds_every_file_of_the_package(tmp_path):
    folders = [ROOT / "offline_eval", ROOT / "prompts"]
    files = [
        p for folder in folders for p in folder.rglob("*") if p.is_file() and p.suffix != ".pyc"
    ]
    names = {
        "offline_eval/" + p.relative_to(ROOT).as_posix().removeprefix("offline_eval/")
        for p in files
    }
    with zipfile.ZipFile(write_own_wheel(tmp_path)) as wheel:
        assert names | {"offline_eval/models/catalog.toml"} <= set(wheel.namelist())
