"""Which shard a state belongs to, when a search is spread over several."""

from typing import NamedTuple

import numpy as np

from extsearch.jit import Word, folded_product, i64, inline, kernel, u64


class Share(NamedTuple):
    shard: int
    shards: int
    key_bits: int  # states that agree in so many leading bits stay together

    def owner(self, first_word: int) -> int:
        return _owner(self, np.uint64(first_word)) if self.shards > 1 else 0


ALONE = Share(0, 1, 64)


@inline
def owner_of(share: Share, first_word: Word) -> int:
    if share.shards == 1:
        return 0
    code = folded_product(first_word >> u64(64 - share.key_bits), u64(0xD6E8FEB86659FD93))
    code = folded_product(code, u64(0x9E3779B97F4A7C15))
    return i64((code & u64(0xFFFFFFFF)) * u64(share.shards) >> u64(32))


@kernel
def _owner(share: Share, first_word: Word) -> int:
    return owner_of(share, first_word)
