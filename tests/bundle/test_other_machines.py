"""What a bundle needs on machines that the tests cannot run on."""

import subprocess
import sys
import zipfile

import pytest

from offline_eval.bundle import installer, wheels


@pytest.mark.parametrize(
    ("machine", "flags", "wanted"),
    [
        ("x86_64", {"avx512f"}, "-DGGML_AVX2=ON"),
        ("aarch64", {"asimddp", "asimdhp"}, "-DGGML_CPU_ARM_ARCH=armv8.2-a+dotprod+fp16"),
    ],
)
def test_a_build_is_for_the_baseline_whatever_the_user_set(machine, flags, wanted, monkeypatch):
    monkeypatch.setattr(wheels, "this_platform", lambda: {"system": "Linux", "machine": machine})
    monkeypatch.setattr(wheels, "cpu_flags", lambda: flags)
    monkeypatch.setenv("CMAKE_ARGS", "-DGGML_AVX512=ON -DGGML_VULKAN=ON")
    arguments = wheels.portable_cmake_arguments().split()
    assert {wanted, "-DGGML_VULKAN=ON"} <= set(arguments)
    assert "-DGGML_AVX512=ON" not in arguments


def test_pip_is_run_under_a_name_that_windows_lets_it_install_itself_by(tmp_path):
    with zipfile.ZipFile(tmp_path / "pip.whl", "w") as wheel:
        wheel.writestr("pip/__init__.py", "")
        wheel.writestr("pip/__main__.py", "import os, sys; print(os.path.basename(sys.argv[0]))")
    command = [sys.executable, "-c", installer.RUN_PIP, tmp_path / "pip.whl"]
    assert subprocess.check_output(command, text=True).strip() == "__main__.py"
