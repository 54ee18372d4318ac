import numpy as np
import pytest

from extsearch_storage import codec
from extsearch_storage.errors import Damaged


@pytest.mark.parametrize("size", [1, 2, 3, 1000, codec.records_per_block(2)])
@pytest.mark.parametrize("bits, low_zeros", [(64, 0), (20, 0), (20, 44), (1, 63), (0, 0)])
def test_sorted_keys_come_back_with_their_label(size, bits, low_zeros):
    keys = np.random.default_rng(size).integers(2**bits, size=size, dtype=np.uint64)
    keys = np.sort(keys << np.uint64(low_zeros))
    block, records = codec.compress(codec.pack_sorted(keys, 2**63)), np.empty((size, 2), np.uint64)
    assert codec.unpack(block, records) == codec.count_of(block) == size
    assert (records[:, 0] == keys).all() and (records[:, 1] == 2**63).all()


def test_a_block_that_is_cut_short_is_damaged():
    block = codec.pack_sorted(np.arange(0, 10**6, 999, dtype=np.uint64), 0)
    for length in 13, 14, 500, len(block) - 1:
        with pytest.raises(Damaged):
            codec.unpack_sorted(block[:length], np.empty(2000, np.uint64))
