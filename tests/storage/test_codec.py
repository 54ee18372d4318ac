import numpy as np
import pytest

from extsearch_storage import codec
from extsearch_storage.errors import Damaged


def records_like_a_search(rng, count, width, density):
    changes = rng.integers(1, 256, (count, 8 * width), np.uint8)
    changes *= rng.random(changes.shape) < density
    return np.bitwise_xor.accumulate(changes).view(np.uint64)


@pytest.mark.parametrize("width", [1, 2, 7, 9, 513])
@pytest.mark.parametrize("density", [0, 0.001, 0.1, 1])
def test_blocks_come_back_whole(width, density):
    rng = np.random.default_rng(width)
    for count in (1, 2, 9, 100, codec.records_per_block(width)):
        records = records_like_a_search(rng, count, width, density)
        for block in (codec.pack(records), codec.compress(codec.pack(records))):
            out = np.full((count + 1, width), 7, np.uint64)
            assert codec.unpack(block, out) == codec.count_of(block) == count
            assert (out[:count] == records).all() and (out[count] == 7).all()


def test_forged_blocks_never_write_out_of_bounds():
    rng = np.random.default_rng(1)
    block = codec.pack(records_like_a_search(rng, 50, 3, 0.1))
    refused = 0
    for source in (block, codec.compress(block)) * 300:
        forged = bytearray(source)
        forged[rng.integers(len(forged))] = rng.integers(256)
        out = np.zeros((60, 3), np.uint64)
        try:
            codec.unpack(bytes(forged), out[:50])
        except Damaged:
            refused += 1
        assert not out[50:].any()
    assert refused > 50
