"""A fault at each write of a search in turn: on one machine, and in a cluster's checkpoints."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from extsearch import Gaps, ResourceError, Result, StoreError, deal
from extsearch_storage import disk
from tools.faults import Fault, FaultyDisk, injected
from tools.survive.jobs import Job, Trial, expected_of, outcome, trial_of

WAYS: list[tuple[Any, Any]] = [
    ("before", "error"),
    ("after", "error"),
    ("torn", "power cut"),
    ("after", "power cut"),
]
PHASES = ("0", "1", "main")  # of a cluster's checkpoint: each shard commits, then the main store


def _run_into_fault(
    trial: Trial, fault: Fault, expected: tuple[Any, ...], cluster: str | None = None
) -> bool:
    """Returns whether the result came first."""
    results: list[Result] = []
    try:
        results.extend(trial.carry_on(cluster=cluster))
    except (StoreError, ResourceError, OSError) as error:
        # Only a simulated power cut lets a process live on, and read what has been torn.
        assert "injected fault" in str(error) or fault.moment == "torn", error
    assert all(outcome(result.as_json()) == expected for result in results), results
    return bool(results)


def fail_writes(job: Job, is_named: bool, way: tuple[Any, Any], writes: Iterator[int]) -> int:
    """Fail these writes, each in a trial of its own. Returns how many the search has."""
    expected, had_store = expected_of(job), False
    for faults, write in enumerate(writes):
        with trial_of(job, is_named) as trial:
            struck = trial.home / "struck"
            with injected(fault := Fault(write, *way), struck):
                is_done = _run_into_fault(trial, fault, expected)
            if not struck.exists():
                return faults
            assert trial.store() or is_done or not had_store, f"write {write} lost a store"
            had_store |= bool(trial.store())
            trial.finish(expected)
    raise AssertionError


def cluster_job() -> Job:
    return Job(Gaps(deal(10), "fixed"), {"count": True}, 50_000)


def fail_a_checkpoint(address: str, fault: Fault, expected: tuple[Any, ...]) -> bool:
    """On workers that have tiny limits. Returns whether the search came to that commit."""
    with trial_of(cluster_job(), is_named=True) as trial:
        struck = trial.home / "struck"
        with _on_workers(address, fault, struck), disk.replaced_by(FaultyDisk(fault, struck)):
            _run_into_fault(trial, fault, expected, address)
        assert trial.store() or fault.write == 0, f"{fault} lost a store"
        trial.finish(expected, address)
        return struck.exists()


@contextmanager
def _on_workers(address: str, fault: Fault, struck: Path) -> Iterator[None]:
    from distributed import Client

    with Client(address, set_as_default=False) as client:
        client.run(_replace_disk, fault, struck)
        try:
            yield
        finally:
            client.run(_replace_disk, None, struck)


def _replace_disk(fault: Fault | None, struck: Path) -> None:
    disk.current = FaultyDisk(fault, struck) if fault else disk.Disk()
