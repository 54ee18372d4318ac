import logging
import math
import os
import random
from collections import Counter
from itertools import count, product
from tempfile import TemporaryDirectory
from unittest import mock

import click

from tools import survive
from tools.faults import Fault
from tools.survive import blows, writes
from tools.survive.jobs import Job, expected_of, jobs

_JOBS = jobs()
_PARTS = [*_JOBS, "stuck", "cluster"]


@click.command(help=survive.__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
@click.option("--kills", default=1000, help="For all searches together. Other blows come between.")
@click.option("--every", default=1, metavar="N", help="Fail only every Nth write.")
@click.option("--seed", default=1)
def main(parts: tuple[str, ...], kills: int, every: int, seed: int) -> None:
    total = Counter[str]()
    for part in parts or _PARTS:
        if part == "stuck":
            hits = _press_ctrl_c_twice()
        elif part == "cluster":
            hits = Counter({"fault in a checkpoint's phase": _fail_checkpoints(every)})
        else:
            chance = random.Random(f"{seed} {part}")
            hits = _strike_and_fail(_JOBS[part], math.ceil(kills / len(_JOBS)), every, chance)
        click.echo(f"{part}: {_counts(hits)}")
        total += hits
    click.echo(f"Survived: {_counts(total)}")


def _strike_and_fail(job: Job, kills: int, every: int, chance: random.Random) -> Counter[str]:
    hits = blows.strike_at_random(job, kills, chance)
    naming = chance.sample([True, True, False, False], len(writes.WAYS))
    for way, is_named in zip(writes.WAYS, naming, strict=True):
        _, effect = way
        hits[effect] += writes.fail_writes(
            job, is_named, way, count(chance.randrange(every), every)
        )
    return hits


def _press_ctrl_c_twice() -> Counter[str]:
    for is_named in True, False:
        blows.stop_a_stuck_search(is_named)
    return Counter({"second Ctrl-C": 2})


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
