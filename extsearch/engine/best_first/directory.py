"""A shard's part of a checkpoint: its key ranges, and the piles of each."""

from dataclasses import dataclass, field
from typing import Any

from extsearch.engine.best_first.ownership import Share
from extsearch.engine.best_first.ranges import Ranges
from extsearch_storage.piles import Pile


@dataclass(frozen=True)
class Directory:
    piles_created: int
    share: Share
    ranges: Ranges
    closed: list[Pile]  # by range number
    open: list[tuple[int, int, Pile]]  # with its bucket and its range's number
    is_sorted: bool = False  # some records are in sorted blocks, and have no hint
    unpurged: list[int] = field(default_factory=list)  # ranges that a purge has yet to visit

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Directory":
        return cls(
            saved["piles"],
            Share(*saved["share"]),
            Ranges.from_json(saved["ranges"]),
            [Pile(*row) for row in saved["closed"]],
            [(bucket, number, Pile(*row)) for bucket, number, *row in saved["open"]],
            saved.get("sorted", False),
            saved.get("unpurged", []),
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "piles": self.piles_created,
            "share": self.share,
            "ranges": self.ranges.as_json(),
            "closed": [pile.row() for pile in self.closed],
            "open": [[bucket, number, *pile.row()] for bucket, number, pile in self.open],
            "sorted": self.is_sorted,
            "unpurged": self.unpurged,
        }
