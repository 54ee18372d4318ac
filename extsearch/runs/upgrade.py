"""Documents of formats 1 and 2 as format 3 has them. They are known by having no kind."""

from extsearch.runs.documents import Document


def batch(old: Document, positions: int) -> Document:
    """Those formats did not record whether the input had ended."""
    named = not old["temporary"]
    return {"method": old["method"], "positions": positions, "whole": True, "named": named}


def checkpoint(old: Document) -> Document:
    shape = {"words": old["words"], "branching": old["branching"]}
    return {**old, "plan": old["methods"], "shape": shape, "upgraded": True}


def snapshot(old: Document) -> Document:
    engine = "depth-first" if "parts" in old else "best-first"
    shards = {**old, "name": old["run"], "total": old["shards"]} if "run" in old else None
    return {"engine": engine, "content": old, "shards": shards}


def shard_commit(old: Document) -> Document:
    return {"token": old["token"], "content": old}
