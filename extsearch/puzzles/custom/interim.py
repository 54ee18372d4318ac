"""Stands in until the new digests are there."""

from typing import Any

from extsearch.puzzles.custom.fingerprint import fingerprint

_OLD = (
    "start successors is_goal pack unpack batch_successors batch_is_goal heuristic batch_heuristic"
)


def _parts(definition: Any, names: str) -> dict[str, Any]:
    return {n: getattr(definition, n) for n in names.split() if hasattr(definition, n)}


class Fingerprint:
    def __init__(self, definition: Any) -> None:
        names = _OLD + " state_fields canonical_form greedy_score read_position"
        self.digest = fingerprint(_parts(definition, names))

    def of(self, definition: Any) -> str:
        return self.digest

    def after_search(self) -> None:
        pass


def why_changed() -> str:
    return ""


def is_same_definition(spec: dict[str, Any], definition: Any, source: str | None) -> bool:
    return spec["definition"] == fingerprint([source, _parts(definition, _OLD)])
