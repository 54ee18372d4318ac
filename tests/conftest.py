import signal
import subprocess
import sys

import pytest

from tools.survive import tiny_limits


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_works():
    """A shell starts its background jobs with that signal ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def tiny():
    """Forces spilling, range splits and map growth on a small search."""
    with tiny_limits():
        yield


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in a temporary folder."""

    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "extsearch", *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, capture_output=True, text=True, cwd=tmp_path, timeout=120
        )

    return run
