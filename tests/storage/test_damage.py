"""Damage to any byte is reported as damage, or changes nothing."""

import os
import random
import shutil
import sys
from contextlib import ExitStack, closing, nullcontext
from itertools import product
from pathlib import Path
from subprocess import PIPE, Popen

import lmdb
import pytest

from extsearch_storage import btree
from extsearch_storage import folder as folders
from extsearch_storage.errors import Damaged, StoreError
from extsearch_storage.store import Store, StoreLimits, open_environment

PAGE = os.sysconf("SC_PAGE_SIZE")
DATA = Path(__file__).parents[1] / "data"
EVERY_BIT = "EVERY_BIT" in os.environ  # else a sample


def small_store(folder, old=False):
    """With two levels of tree, overflow pages, stale pages, and a commit before the last."""
    model = {}
    with closing(Store(folder, StoreLimits())) as store:
        store.create()
        for version in (b"A", b"B"):
            for number, size in enumerate([1500, 1400, 1300, 20_000, 1200, 1, 2, 2500]):
                model[key := b"key" + bytes([4 * number])] = version * size
                store.put(key, model[key])
            store.commit()
    if old:
        mark_as_format_2(folder)
    return model | {b"key\5": None, b"a": None, b"z": None}


def mark_as_format_2(folder):
    with lmdb.open(str(DATA / "format-2"), readonly=True, lock=False) as old, old.begin() as read:
        mark = read.get(key := b"extsearch format\0\0\0\0")
    with lmdb.open(str(folder)) as environment, environment.begin(write=True) as transaction:
        transaction.put(key, mark)
        assert transaction.delete(b"extsearch keys\0\0\0\0")


def structural_bytes(data):
    """All but the insides of values and of unused space, where one byte repeats."""
    return [at for at in range(len(data)) if len(set(data[max(at - 8, 0) : at + 8])) > 1]


def is_reported(action, *arguments):
    try:
        action(*arguments)
    except Damaged:
        return True
    return False


def read_each(folder, model):
    with closing(open_environment(folder)) as environment:
        for key, value in model.items():
            try:
                assert environment.read([key]) == [value]
            except Damaged:
                continue
        assert environment.read(model) == list(model.values())


def check_everything(folder):
    with closing(open_environment(folder)) as environment:
        environment.check_everything()


def rewrite(folder, model):
    with closing(Store.resume(folder, StoreLimits())) as store:
        assert store.read(model) == list(model.values())
        for key in model:
            store.put(key, key * 1000)
        store.commit()
    check_everything(folder)
    read_each(folder, {key: key * 1000 for key in model})


@pytest.mark.parametrize("old", [False, True])
def test_a_flipped_bit_is_reported_or_changes_nothing(tmp_path, old):
    model, file = small_store(tmp_path, old), tmp_path / "data.mdb"
    sound, chance, reported = file.read_bytes(), random.Random(old), 0
    flips = list(product(structural_bytes(sound), range(8)))
    flips = flips if EVERY_BIT else chance.sample(flips, 150)
    for at, bit in flips:
        file.write_bytes(sound[:at] + bytes([sound[at] ^ 1 << bit]) + sound[at + 1 :])
        is_unreadable = is_reported(read_each, tmp_path, model)
        is_damaged = is_reported(check_everything, tmp_path)
        assert is_reported(rewrite, tmp_path, model) == is_damaged >= is_unreadable, (at, bit)
        reported += is_damaged
    assert reported > len(flips) // 5


@pytest.mark.parametrize("commits", range(4))
def test_a_changed_commit_number_never_brings_back_the_commit_before(tmp_path, commits):
    with closing(Store(tmp_path, StoreLimits())) as store:
        store.create()
        for _ in range(commits):
            store.commit()
    file = tmp_path / "data.mdb"
    sound = file.read_bytes()
    for at in (144, PAGE + 144):
        for number in set(range(8)) - {sound[at]}:
            file.write_bytes(sound[:at] + bytes([number]) + sound[at + 1 :])
            assert is_reported(open_environment, tmp_path)


@pytest.mark.parametrize("key", [b"key\4", b"extsearch keys", b"extsearch format"])
@pytest.mark.parametrize("moved", [False, True])
def test_an_entry_that_lmdb_itself_removed_is_missed(tmp_path, key, moved):
    small_store(tmp_path)
    with lmdb.open(str(tmp_path)) as environment, environment.begin(write=True) as transaction:
        value = transaction.pop(key + bytes(4))
        if moved:
            transaction.put(b"zz" + key + bytes(4), value)
    assert is_reported(open_environment, tmp_path)


def test_the_table_of_readers_does_not_matter_at_rest(tmp_path):
    model, file = small_store(tmp_path), tmp_path / "lock.mdb"
    sound = file.read_bytes()
    for damaged in (b"", sound[:50], b"\xff" * len(sound), random.Random(1).randbytes(100_000)):
        file.write_bytes(damaged)
        read_each(tmp_path, model)
    file.write_bytes(b"\xff" * len(sound))
    rewrite(tmp_path, model)


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_an_old_store_gets_the_new_mark_with_its_first_commit(tmp_path, name):
    folder = shutil.copytree(DATA / name, tmp_path / name)
    sound = (folder / "data.mdb").read_bytes()
    check_everything(folder)
    with closing(Store.resume(folder, StoreLimits())) as store:
        assert (folder / "data.mdb").read_bytes() == sound
        store.commit()
        assert store.read([b"extsearch format"]) == [b"3"]
    check_everything(folder)


def test_no_sound_store_is_called_damaged(tmp_path):
    """Long lists of free pages, pinned readers and compaction give the trees every shape."""
    chance, keys = random.Random(2), []
    with closing(Store(tmp_path / "store", StoreLimits())) as store:
        store.create()
        for step in range(40):
            for _ in range(chance.choice([0, 3, 300])):
                keys.append(chance.randbytes(30))
                store.put(keys[-1], bytes(chance.choice([0, 9, 2000, 2100, 40_000])))
            store.commit()
            for _ in range(chance.choice([0, len(keys) // 2, len(keys)]) if step % 3 else 0):
                store.delete(keys.pop())
            store.commit()
            assert btree.check(store.folder / "data.mdb", overflow_headers=True)
    (tmp_path / "copy").mkdir()
    with lmdb.open(str(tmp_path / "store")) as environment:
        environment.copy(str(tmp_path / "copy"), compact=True)
    rewrite(tmp_path / "copy", {b"a": None})


WRITER = """
import itertools, pathlib, sys
from extsearch_storage.store import Store, StoreLimits
store = Store(pathlib.Path(sys.argv[1]), StoreLimits())
store.create()
for number in itertools.count():
    for key in (b"a", b"b"):
        store.put(key, bytes([number % 256]) * 30_000 * (1 + number % 7))
    store.commit()
    print(number, flush=True)
"""


@pytest.mark.parametrize("may_write", [True, False])
def test_a_reader_beside_a_writer_is_right_or_says_why(tmp_path, monkeypatch, may_write):
    monkeypatch.setattr("os.access", lambda *_: may_write)  # root always may
    overtaken = pytest.raises(StoreError, match="wait until it stops")
    with ExitStack() as stack:
        writer = stack.enter_context(Popen([sys.executable, "-c", WRITER, tmp_path], stdout=PIPE))
        stack.callback(writer.kill)
        writer.stdout.readline()
        assert folders.is_running(tmp_path)
        for _ in range(200):
            try:
                check_everything(tmp_path)
            except StoreError as error:
                assert not may_write and "wait until it stops" in str(error)
        environment = stack.enter_context(closing(open_environment(tmp_path)))
        with environment.transaction() as values:
            while int(writer.stdout.readline()) < values.commit + 10:
                pass
            with nullcontext() if may_write else overtaken:
                first, second = values.read([b"a", b"b"])
                assert first == second == bytes([(values.commit - 2) % 256]) * len(first)
