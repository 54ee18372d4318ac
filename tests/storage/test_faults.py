import subprocess
import sys
from contextlib import closing, suppress
from itertools import count

import pytest

import extsearch
from extsearch_storage.disk import Disk
from extsearch_storage.errors import StoreError
from extsearch_storage.store import Store, StoreLimits, document, open_environment
from tools.faults import Fault, FaultyDisk, injected


def count_to_three(folder):
    """Returns the last number that the store said was durable."""
    durable = None
    with suppress(StoreError), closing(Store(folder, StoreLimits())) as store:
        for number in range(4):
            store.put_document(b"number", number)
            store.put(b"copy", bytes([number]) * 40_000)
            store.commit() if number else store.create(b"")
            durable = number
    return durable


def stored_number(folder):
    if not (folder / "data.mdb").exists():
        return None
    with closing(Store.resume(folder, StoreLimits())) as store:
        number = document(store, b"number")
        assert store.read([b"copy"]) == [bytes([number]) * 40_000]
        store.commit()
    with closing(open_environment(folder)) as environment:
        environment.check_everything()
    return number


@pytest.mark.parametrize("effect", ["error", "power cut"])
@pytest.mark.parametrize("moment", ["before", "torn", "after"])
def test_a_fault_at_any_write_loses_nothing_that_was_durable(tmp_path, moment, effect):
    struck, numbers = tmp_path / "struck", set()
    for write in count():
        folder = tmp_path / str(write) / "store"
        with injected(Fault(write, moment, effect), struck):
            durable = count_to_three(folder)
        if not struck.exists():
            break
        numbers.add(number := stored_number(folder))
        assert number in (None, 0) if durable is None else number == durable + (moment == "after")
    assert numbers >= {None, 1, 2}


def test_a_power_cut_would_lose_a_store_whose_folder_was_not_synced(tmp_path, monkeypatch):
    monkeypatch.setattr(FaultyDisk, "sync_folder", Disk.sync_folder)
    with injected(Fault(2, "after", "power cut", kind="commit"), tmp_path / "struck"):
        assert count_to_three(tmp_path / "store") == 1
    assert stored_number(tmp_path / "store") is None


def test_a_fault_reaches_a_command(tmp_path):
    command = [sys.executable, "-m", "tools.faults", "tiles", "--store", tmp_path / "store"]
    with injected(Fault(0, "after", "kill", kind="rename"), tmp_path / "struck"):
        assert subprocess.run(command, input=b"1 2 3 0").returncode == -9
    assert (tmp_path / "struck").read_text() == f"rename {tmp_path / 'store'}"


def test_a_fault_reaches_one_shard_in_its_worker(tmp_path):
    puzzle, struck = extsearch.Gaps(extsearch.deal(63)), tmp_path / "struck"
    fault = Fault(0, store="1", kind="commit")
    with injected(fault, struck), pytest.raises(StoreError, match="injected fault"):
        extsearch.solve(puzzle, count=True, cluster="local:2", store=tmp_path / "store")
    assert struck.read_text().endswith("-1")
