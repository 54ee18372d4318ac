import logging
import os
import random
import signal
from collections import Counter
from itertools import count, product
from tempfile import TemporaryDirectory
from unittest import mock

import click

from tools import survive
from tools.faults import Fault
from tools.survive import blows, writes
from tools.survive.jobs import expected_of, jobs


@click.command(help=survive.__doc__)
@click.option("--kills", default=1000, help="In all. Other blows come between them.")
@click.option("--every", default=1, metavar="N", help="Fail only every Nth write.")
@click.option("--cluster/--no-cluster", default=True, help="Also start two Dask workers.")
@click.option("--seed", default=1)
def main(kills: int, every: int, cluster: bool, seed: int) -> None:
    chance, total, searches = random.Random(seed), Counter[str](), jobs()
    naming = [True, False, True, False]  # whether the store has a name, for each way to fail
    for name, job in searches.items():
        hits = blows.strike_at_random(job, -(-kills // len(searches)), chance)
        for way, is_named in zip(writes.WAYS, naming, strict=True):
            some = count(chance.randrange(every), every)
            hits[way[1]] += writes.fail_writes(job, is_named, way, some)
        naming.reverse()
        click.echo(f"{name}: {_counts(hits)}")
        total += hits
    for is_named in True, False:
        blows.stop_a_stuck_search(is_named, [signal.SIGINT, signal.SIGINT])
        total["second Ctrl-C"] += 1
    if cluster:
        total["fault in a cluster's checkpoint"] = _fail_checkpoints(every)
    click.echo(f"Survived: {_counts(total)}")


def _counts(hits: Counter[str]) -> str:
    return ", ".join(f"{number} x {what}" for what, number in hits.most_common())


def _fail_checkpoints(every: int) -> int:
    from distributed import LocalCluster

    expected, faults = expected_of(writes.cluster_job()), 0
    with (
        TemporaryDirectory() as home,
        mock.patch.dict(os.environ, XDG_CACHE_HOME=home),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            silence_logs=logging.CRITICAL + 1,
            preload="tools.survive.limits",
        ) as cluster,
    ):
        for store, way in product(writes.PHASES, writes.WAYS[2:]):
            for commit in count(0, every):
                fault = Fault(commit, way[0], way[1], store, "commit")
                if not writes.fail_a_checkpoint(cluster.scheduler_address, fault, expected):
                    break
                faults += 1
    return faults


if __name__ == "__main__":
    main()
