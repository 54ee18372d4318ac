import importlib
import os
import shutil
import subprocess
import sys

import numba
import pytest

from extsearch.jit import on_compiler_pass

KERNELS = """
import extsearch_sizes
from extsearch.jit import kernel, popcount
from constants import FACTOR
from helpers import offset

@kernel
def scale(value):
    return FACTOR * value + offset() + extsearch_sizes.EXTRA + popcount(0)
"""
HELPERS = """
from extsearch.jit import inline

@inline
def offset():
    return 0
"""
SOURCES = {
    "kernels": KERNELS,
    "helpers": HELPERS,
    "constants": "FACTOR = 2",
    "extsearch_sizes": "EXTRA = 0",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports the kernel afresh and calls it. Gives the result, and whether it was compiled."""
    for name, source in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def run(value=21):
        passes = []
        try:
            with on_compiler_pass(lambda: passes.append(1)):
                return importlib.import_module("kernels").scale(value), bool(passes)
        finally:
            for name in SOURCES:
                sys.modules.pop(name, None)

    return run


def cache_file(folder, pattern):
    (file,) = folder.glob(f"__pycache__/{pattern}")
    return file


def test_cached_code_loads_without_the_compiler_even_if_jit_is_disabled(run, tmp_path):
    program = "import sys, kernels; print(kernels.scale(21), 'numba.np.linalg' in sys.modules)"
    command, environment = [sys.executable, "-c", program], os.environ | {"NUMBA_DISABLE_JIT": "1"}
    for expected in (b"42 True", b"42 False"):
        assert subprocess.check_output(command, cwd=tmp_path, env=environment).strip() == expected


@pytest.mark.parametrize("name", ["helpers", "constants", "extsearch_sizes"])
def test_a_change_to_what_a_kernel_imports_is_noticed(run, tmp_path, name):
    assert (run(), run()) == ((42, True), (42, False))
    (tmp_path / f"{name}.py").write_text(SOURCES[name].rstrip() + " + 1")
    assert run() == (63 if name == "constants" else 43, True)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_file_costs_one_compilation(run, tmp_path, pattern):
    run()
    file = cache_file(tmp_path, pattern)
    sound = file.read_bytes()
    flips = [sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in (0, len(sound) // 3)]
    for damaged in (b"", sound[:-9], *flips):
        file.write_bytes(damaged)
        assert (run(), run()) == ((42, True), (42, False))


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_file_that_cannot_be_read_or_replaced_costs_a_compilation(run, tmp_path, pattern):
    run()
    file = cache_file(tmp_path, pattern)
    file.unlink()
    file.mkdir()  # which stops even root, as a second user's file stops others
    assert run() == (42, True)


def test_kernels_run_where_no_cache_can_be_made(run, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()
    for variable in ("XDG_CACHE_HOME", "HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "__pycache__"))
    assert run() == run() == (42, True)


def test_code_that_another_process_saved_under_the_same_name_is_not_taken(run, tmp_path):
    run(21)
    index = cache_file(tmp_path, "*.nbi")
    for_integers = index.read_bytes()
    shutil.rmtree(index.parent)
    run(0.25)  # as a process does that read the index before the first had written it
    index.write_bytes(for_integers)
    assert run(21) == (42, True)
