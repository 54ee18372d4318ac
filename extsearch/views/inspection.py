"""Stores as text."""

import time
from typing import TYPE_CHECKING, Any

from humanfriendly import format_size, format_timespan

from extsearch.runs.inspection import Summary
from extsearch.runs.listing import Listing
from extsearch.views.escaping import printable
from extsearch.views.export import COLUMNS, on_one_line

if TYPE_CHECKING:
    from extsearch.runs.stored_states import Entry, StoredStates
    from extsearch.runs.verification import Verification

_CUT_SHORT = "stored only in part: the run was stopped before its input had ended"
_HIDDEN = ("definition", "digest", "reductions", "refinements")  # parts of a description


def _position_lines(problem: dict[str, Any]) -> list[str]:
    if "error" in problem:
        return [problem["error"]]
    spec = dict(problem["spec"])
    if "puzzle" in spec:
        return _position_lines(spec["puzzle"])
    board = spec.pop("board").splitlines()
    details = [f"{name} {value}" for name, value in spec.items() if value and name not in _HIDDEN]
    return [", ".join([problem["kind"], *details]), *board]


def _method(method: dict[str, Any]) -> str:
    if method["count"]:
        return "count by depth" if method["by_depth"] else "count"
    weight = "" if method["weight"] == 1 else f", weight {method['weight']:g}"
    depth = "" if method["depth"] is None else f", depth {method['depth']}"
    return f"{method['search']}, heuristic {method['heuristic']}{weight}{depth}"


def _aligned(rows: list[tuple[str, Any]]) -> str:
    width = max(len(name) for name, _ in rows) + 2
    return "\n".join(f"{name:{width}}{value}" for name, value in rows if value is not None)


def summary_text(summary: Summary) -> str:
    title, *board = _position_lines(summary.problem)
    each = f", {summary.bytes_a_state:.1f} bytes a state" if summary.bytes_a_state else ""
    rate = f", {summary.rate:,.0f} a second" if summary.rate else ""
    age = summary.checkpoint_age
    return _aligned(
        [
            (f"Position {summary.position}", title),
            *(("", row) for row in board),
            ("Method", _method(summary.method)),
            ("Status", summary.status),
            ("Batch", _CUT_SHORT if summary.cut_short else None),
            ("Current f", summary.f),
            ("Lower bound", summary.lower_bound),
            ("Best solution", summary.length),
            ("Expanded", f"{summary.expanded:,} in {summary.seconds:.1f} seconds{rate}"),
            ("Open", f"{summary.open:,} (may include duplicates)" if summary.open else 0),
            ("Closed", f"{summary.closed:,}"),
            ("By depth", summary.by_depth and " ".join(map(str, summary.by_depth))),
            ("Shards", summary.shards or None),
            ("Store", format_size(summary.bytes) + each),
            (
                "Checkpoint",
                None if age is None else f"{format_timespan(round(age), max_units=2)} ago",
            ),
        ]
    )


def frontier_text(buckets: dict[tuple[int, int, int], int]) -> str:
    rows = [f"{f:>6} {g:>6} {h:>6} {count:>14,}" for (f, g, h), count in buckets.items()]
    return "\n".join([f"{'f':>6} {'g':>6} {'h':>6} {'open states':>14}", *rows])


def entry_fields(states: "StoredStates", entry: "Entry") -> dict[str, Any]:
    status, state, g, h, _ = entry
    f = None if g is None or h is None else states.f_of(g, h)
    row = status, f, g, h, on_one_line(states.puzzle.write(state))
    return dict(zip(COLUMNS[1:], row, strict=True))


def entry_heading(states: "StoredStates", entry: "Entry") -> str:
    fields = entry_fields(states, entry)
    return " ".join([entry.status, *(f"{k}={fields[k]}" for k in "fgh" if fields[k] is not None)])


def lookup_text(states: "StoredStates", entry: "Entry") -> str:
    if entry.status == "unseen":
        return "unseen"
    moves = "are not recorded by a count" if entry.moves is None else " ".join(entry.moves)
    return f"{entry_heading(states, entry)}\nMoves {printable(moves, keep='')}".rstrip()


def verification_text(verification: "Verification") -> str:
    outcome = "REJECTED" if not verification.accepted else "Verified"
    if verification.accepted and verification.claim.startswith("none"):
        outcome = "Intact"
    return _aligned(
        [
            (f"Position {verification.position}", outcome),
            ("Claim", verification.claim),
            *(("Checked", text) for text in verification.checked),
            *(("Taken on trust", text) for text in verification.trusted),
            *(("Not shown", text) for text in verification.not_shown),
            ("Reason", verification.reason),
        ]
    )


def listing_text(listing: Listing) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(listing.modified))
    content = f"{listing.positions} x {listing.puzzle}" if listing.puzzle else ""
    size, remark = format_size(listing.bytes), f"  ({_CUT_SHORT})" if listing.cut_short else ""
    return f"{listing.status:12}{size:>10}  {when}  {content:15} {listing.store}{remark}"
