import re

import pytest

import extsearch

manager = pytest.importorskip("jupyter_client.manager")


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    owner = manager.KernelManager(transport="ipc", ip=str(folder / "k"))
    owner.start_kernel(cwd=folder)
    client = owner.client()
    client.wait_for_ready(timeout=100)
    client.execute_interactive("import extsearch", timeout=100)
    yield owner, client
    client.stop_channels()
    owner.shutdown_kernel(now=True)


def outputs_of(code, kernel, interrupt_at=None):
    owner, client = kernel
    outputs = []

    def note(message):
        nonlocal interrupt_at
        outputs.append(message["content"])
        if interrupt_at and interrupt_at in message["content"].get("data", {}).get(
            "text/plain", ""
        ):
            interrupt_at = None
            owner.interrupt_kernel()

    client.execute_interactive(code, output_hook=note, timeout=150, stop_on_error=False)
    return [output for output in outputs if output.keys() & {"data", "traceback"}]


@pytest.mark.parametrize("call", ["solve(board)", "replay(board, '5 8')"])
def test_a_solution_plays_inline(call, kernel):
    code = f"board = extsearch.Tiles('1 2 3 4 0 6 7 5 8'); extsearch.{call}"
    data = outputs_of(code, kernel)[-1]["data"]
    assert "<iframe" in data["text/html"] and "tile 5 in row 3" in data["text/html"]
    assert re.search("(Solved|Won) in 2 moves", data["text/plain"])


def test_a_long_search_shows_progress_and_an_interrupt_names_its_store(kernel):
    code = "extsearch.solve(extsearch.Gaps(extsearch.deal(3)), count=True, threads=1)"
    *_, progress, cleared, error = outputs_of(code, kernel, interrupt_at="states")
    assert "RAM" in progress["data"]["text/plain"] and not cleared["data"]["text/plain"]
    assert error["ename"] == "KeyboardInterrupt"
    store = re.search(r"kept\. To go on: .*resume\('(.*?)'\)", "".join(error["traceback"]))[1]
    with extsearch.inspect(store) as run:
        assert run.summary(1).expanded > 0


def test_a_result_reads_as_a_sentence():
    solved = extsearch.solve(extsearch.Tiles("1 2 0 3"))
    assert repr(solved).startswith("<Result: Solved in 1 move, proven shortest. ")
    assert repr(solved).endswith(" Moves: 3>")
    unsolvable = extsearch.solve(extsearch.Tiles("2 1 3 0"))
    assert "No solution: by parity" in repr(unsolvable) and unsolvable._repr_html_() is None
    assert "12 reachable states" in repr(extsearch.solve(extsearch.Tiles("1 2 0 3"), count=True))
