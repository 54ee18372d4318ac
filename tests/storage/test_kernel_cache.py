import subprocess
import sys

import pytest
from filelock import FileLock

PROGRAM = """
import sys
from extsearch.jit import kernel

@kernel
def twice(value):
    return 2 * value

print(twice(21), len(twice.stats.cache_hits), "numba.np.linalg" in sys.modules)
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    return [sys.executable, tmp_path / "program.py"]


def test_cached_code_loads_without_the_compiler(command):
    first, second = (subprocess.check_output(command, text=True).split() for _ in range(2))
    assert first == ["42", "0", "True"] and second == ["42", "1", "False"]


def test_code_is_saved_by_one_process_at_a_time(command, tmp_path):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        with FileLock(tmp_path / "__pycache__" / "kernels.lock"):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(3)
            assert not list(tmp_path.glob("__pycache__/*.nbi"))
        assert process.wait(60) == 0 and list(tmp_path.glob("__pycache__/*.nbi"))
