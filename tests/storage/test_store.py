import os
import random
import subprocess
import sys
from collections import namedtuple
from contextlib import closing

import lmdb
import numpy as np
import pytest

from extsearch_storage import folder
from extsearch_storage.errors import Damaged, DiskFull, StoreError
from extsearch_storage.piles import Pile, Piles, unpack
from extsearch_storage.store import Store, StoreLimits, document, open_environment


def new_store(path, **limits):
    store = Store(path, StoreLimits(**limits))
    store.create()
    return closing(store)


def test_a_store_behaves_like_a_dictionary_while_its_map_grows(tmp_path):
    chance, model = random.Random(1), {}
    with new_store(tmp_path) as store:
        for step in range(400):
            key = step.to_bytes(2)
            model[key] = chance.randbytes(chance.choice([1, 500, 16_360, 16_361, 70_000]))
            store.put(key, model[key])
            if chance.random() < 0.3:
                gone = chance.choice(list(model))
                store.delete(gone)
                del model[gone]
                assert store.read([gone]) == [None]
            if chance.random() < 0.1:
                store.commit(wait=False)
                assert store.read(model) == list(model.values())
        store.commit()
        store.put(b"never committed", b"x")
    with closing(open_environment(tmp_path)) as environment:
        assert environment.read(model) == list(model.values())
        assert set(environment.keys(b"")) == {*model, b"extsearch format", b"extsearch keys"}


def test_piles_keep_every_record_through_checkpoints(tmp_path):
    rng, put, taken = np.random.default_rng(1), [], []
    with new_store(tmp_path, pending=30_000) as store:
        piles = Piles(store, b"p", 3)
        pile = piles.new()
        for _ in range(25):
            put.append(rng.integers(0, 1 << 40, (rng.choice([1, 50, 3000, 30_000]), 3), np.uint64))
            piles.add(pile, piles.cut(put[-1]))
            limit = int(rng.choice([10, 5000]))
            taken.append(unpack(piles.take(pile, limit), np.empty((limit * 3 // 2, 3), np.uint64)))
            if rng.random() < 0.2:
                piles.flush()
                store.commit()
                pile = Pile(*pile.row())
        taken += [records.copy() for records in piles.records(pile)]
    assert sorted(np.concatenate(taken).tolist()) == sorted(np.concatenate(put).tolist())


def test_the_disk_limit_holds_and_leaves_the_last_commit(tmp_path):
    with new_store(tmp_path, disk=300_000) as store, pytest.raises(DiskFull, match="--disk"):
        for number in range(20):
            store.put(bytes([number]), os.urandom(50_000))
            store.commit()
    assert folder.size(tmp_path) <= 300_000
    with closing(Store.resume(tmp_path, StoreLimits())) as store:
        kept = [value is not None for value in store.read(bytes([n]) for n in range(20))]
    assert number > 1 and kept == [n < number for n in range(20)]


def test_a_full_disk_is_named(tmp_path, monkeypatch):
    with new_store(tmp_path) as store, pytest.raises(DiskFull, match="is full"):
        monkeypatch.setattr("shutil.disk_usage", lambda _: namedtuple("Usage", "free")(4096))
        store.put(b"key", os.urandom(500_000))
        store.commit()


@pytest.fixture
def filled(tmp_path):
    with new_store(tmp_path / "store") as store:
        store.put(b"key", b"precious" * 20_000)
        store.commit()
    return tmp_path / "store"


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda data: b"", "is empty"),
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[:100], "no LMDB file"),
        (lambda data: b"text" * 5000, "no LMDB file"),
        (lambda data: data.replace(b"precious", b"preciovs", 1), "checksum"),
    ],
)
def test_damage_is_named_and_nothing_is_overwritten(filled, damage, cause):
    file = filled / "data.mdb"
    file.write_bytes(damaged := damage(file.read_bytes()))
    with pytest.raises(Damaged, match=cause), closing(Store.resume(filled, StoreLimits())) as store:
        store.read([b"key"])
    assert file.read_bytes() == damaged


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("extsearch_storage.environment.FORMAT", 99)
        with new_store(tmp_path):
            pass
    with pytest.raises(StoreError, match=r"format 99.*upgrade"):
        open_environment(tmp_path)


def test_another_programs_lmdb_is_no_store(tmp_path):
    with lmdb.open(str(tmp_path)) as environment, environment.begin(write=True) as transaction:
        transaction.put(b"a", b"b")
    with pytest.raises(StoreError, match="no extsearch store"):
        Store.resume(tmp_path, StoreLimits())
    assert sorted(file.name for file in tmp_path.iterdir()) == ["data.mdb", "lock.mdb"]


def test_only_a_vacant_folder_is_used(tmp_path, filled):
    (tmp_path / "notes.txt").write_text("mine")
    places = {tmp_path: "other files", filled: "already holds", tmp_path / "notes.txt": "is a file"}
    places[tmp_path / "notes.txt" / "below"] = "cannot write"
    for place, cause in places.items():
        with pytest.raises(StoreError, match=cause):
            new_store(place)


def test_a_name_need_not_be_utf_8(tmp_path):
    place = tmp_path / os.fsdecode(b"caf\xe9\n")
    with new_store(place) as store:
        store.put(b"key", bytes(200_000))
        store.commit()
    with closing(Store.resume(place, StoreLimits())) as store:
        assert store.read([b"key"]) == [bytes(200_000)]


def test_a_parent_need_not_be_readable(tmp_path):
    (tmp_path / "store").mkdir()
    tmp_path.chmod(0o111)
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
    program = "from extsearch_storage.store import *; Store(Path('store'), StoreLimits()).create()"
    subprocess.run([*as_a_user, sys.executable, "-c", program], cwd=tmp_path, check=True)
    tmp_path.chmod(0o700)
    open_environment(tmp_path / "store").close()


def test_a_store_is_made_with_all_of_its_documents_or_not_at_all(tmp_path):
    def documents(then_interrupted):
        yield from ((number.to_bytes(2), [number] * 99) for number in range(100))
        if then_interrupted:
            raise KeyboardInterrupt

    with closing(Store(tmp_path / "store", StoreLimits(pending=5000))) as store:
        with pytest.raises(KeyboardInterrupt):
            store.create(more=documents(True))
        assert not store.folder.exists()
        store.create(more=documents(False))
        assert all(document(store, key) == content for key, content in documents(False))


def test_a_deletion_can_wait_one_commit(tmp_path):
    with closing(Store(tmp_path, StoreLimits(), keeps_previous=True)) as store:
        store.create()
        store.put(b"key", b"value")
        store.commit()
        store.delete(b"key")
        for expected in (b"value", None):
            store.commit()
            assert store.read_committed([b"key"]) == [expected]


def test_lmdb_is_asked_to_sync_each_commit(tmp_path, monkeypatch):
    flags, real = [], lmdb.open

    def spy(*arguments, **options):
        flags.append((environment := real(*arguments, **options)).flags())
        return environment

    monkeypatch.setattr(lmdb, "open", spy)
    with new_store(tmp_path):
        assert flags and all(each["sync"] and each["metasync"] for each in flags)


def test_there_is_one_writer(tmp_path):
    with new_store(tmp_path):
        assert folder.is_running(tmp_path)
        with pytest.raises(StoreError, match="running search"):
            folder.claim(tmp_path)
    assert not folder.is_running(tmp_path)


def test_a_network_file_system_is_refused(tmp_path, monkeypatch):
    mount = namedtuple("Mount", "mountpoint fstype")
    mounts = [mount("/", "ext4"), mount(str(tmp_path / "home"), "nfs4")]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    with pytest.raises(StoreError, match="network file system"):
        new_store(tmp_path / "home" / "store")
    with new_store(tmp_path / "homely") as store:
        assert store.on_disk
