"""What the services cost: beside `arrs read`, with a second card-ocr, and in CPU time for a national month.

The first two are ratios of wall-clock times, so they need an idle machine. Name any of them to run it alone.
"""

import os
import shutil
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import psutil
import psycopg

from arrs.settings import SERVICES
from arrs.v1.result_pb2 import STATE_FAILED
from arrs_sim.cassette import write_cassette
from arrs_sim.network import write_reference
from benchmarks.bench_fairness import variant
from tests.deploy.cluster import NODES, Cluster
from tests.system import System, arrs, eventually

CORES = 2
# One of each type of paper, worn, of about a day's running.
CASSETTES, KM = 8, 500
# Each centre sends them all. Within one centre a copy would be held as a duplicate.
CENTRES = 4
LEAST_THROUGHPUT = 0.8
CARDS_A_REPLICA, WARM_UP_CARDS = 50, 5
LEAST_SCALING = 1.7
MONTH_CASSETTES, NIGHT_HOURS = 44_000, 12
DEFAULTS = {"ack_seconds": 30, "reconcile_seconds": 30}


def pass_through(system, folders, centres):
    """The seconds from the first upload to the last result."""
    clients = [system.add_centre(name) for name in centres]
    start = time.monotonic()
    for folder, client in product(folders, clients):
        system.submit(folder, client)
    for client in clients:
        results = client.watch(0)
        assert all(next(results).state != STATE_FAILED for _ in folders)
        results.close()
    return time.monotonic() - start


def throughput(home, folders):
    """Neither side's start-up counts."""

    def read(sources):
        start = time.monotonic()
        arrs("read", *sources, "--reference", reference, "--out", home / f"{start}", "--jobs", CORES)
        return time.monotonic() - start

    reference = write_reference(home / "reference")
    copies = [shutil.copytree(f, home / f"{f.name}-{n}") for f in folders for n in range(CENTRES)]
    read(folders[:CORES])
    alone_s = read([*folders[:CORES], *copies]) - read(folders[:CORES])
    with System(home, **DEFAULTS) as system:
        system.start("nats", *SERVICES, "strip-vision:2", "export:2")
        pass_through(system, folders, ["warm-up"])
        served_s = pass_through(system, folders, [f"c{number}" for number in range(CENTRES)])
    print(f"{len(copies)} cassettes on {CORES} cores: `arrs read` {alone_s:.1f} s, services {served_s:.1f} s")
    print(f"  throughput: {alone_s / served_s:.0%} (bar: at least {LEAST_THROUGHPUT:.0%})")
    return alone_s / served_s >= LEAST_THROUGHPUT


def scaling(home, folders):
    """The later services are not started: on two cores they would take the second replica's."""

    def rate(replicas):
        def done():
            return sum(system.log(name).count('"job done"') for name in replicas)

        system.start(replicas[-1])
        eventually(lambda: system.log(replicas[-1]).count('"job done"') >= WARM_UP_CARDS)
        start, before = time.monotonic(), done()
        eventually(lambda: done() >= before + CARDS_A_REPLICA * len(replicas))
        return (done() - before) / (time.monotonic() - start)

    cards = [
        shutil.copytree(f, home / f"card-{f.name}", ignore=shutil.ignore_patterns("strip*")) for f in folders
    ]
    with System(home, **DEFAULTS) as system:
        system.start("nats", "acquisition")
        for number in range(5 * CARDS_A_REPLICA):
            system.submit(variant(cards[number % len(cards)], number))
        one, two = rate(["card-ocr"]), rate(["card-ocr", "card-ocr:2"])
    print(f"Cards a second under a backlog: {one:.1f} with one card-ocr, {two:.1f} with two")
    print(f"  scaling: {two / one:.2f} (bar: at least {LEAST_SCALING})")
    return two / one >= LEAST_SCALING


def sizing(home, folders):
    """On S3, PostgreSQL and three NATS nodes. review's share includes cutting pictures for its queue."""

    def spent(centres):
        pass_through(cluster, folders, centres)
        with psycopg.connect(cluster.postgres.url, autocommit=True) as index:
            ready = "SELECT count(*) FROM cassettes WHERE centre = ANY(%s) AND NOT needs_pictures"
            eventually(lambda: index.execute(ready, [centres]).fetchone()[0] == len(folders) * len(centres))
        return {name: sum(sum(p.cpu_times()[:4]) for p in family(name)) for name in parts}

    def family(name):
        return [p for process in parts[name] for p in (process, *process.children(recursive=True))]

    with Cluster(home, **DEFAULTS) as cluster:
        cluster.start(*NODES).start(*SERVICES, "review")
        pids = {name: [cluster.processes[name].pid] for name in (*SERVICES, "review")}
        pids |= {"NATS": [cluster.processes[node].pid for node in NODES]}
        pids |= {"PostgreSQL": [cluster.postgres.process.pid], "S3": [cluster.s3.process.pid]}
        parts = {name: list(map(psutil.Process, its_pids)) for name, its_pids in pids.items()}
        before, after = spent(["warm-up"]), spent(["est", "nord"])
        seconds = {name: (after[name] - before[name]) / (2 * len(folders)) for name in parts}
        print("CPU time for each cassette, and memory held afterwards:")
        for name in parts:
            held = sum(process.memory_info().rss for process in family(name))
            print(f"  {name:13} {seconds[name]:5.2f} s {held / 1e6:5.0f} MB")
        stored = cluster.centres.archive("nord").store
        keys = stored.files("cassettes")
        megabytes = sum(len(stored.get(f"cassettes/{key}")) for key in keys) / 1e6 / len(folders)
        print(f"  and {megabytes:.1f} MB in the store, in {len(keys) / len(folders):.0f} objects")
    total_s = sum(seconds[name] for name in (*SERVICES, "NATS"))
    hours = total_s * MONTH_CASSETTES / CORES / 3600
    print(f"The pipeline with NATS takes {total_s:.2f} s a cassette")
    print(f"  {MONTH_CASSETTES} on {CORES} cores: {hours:.1f} hours (bar: a night of {NIGHT_HOURS})")
    return hours <= NIGHT_HOURS


def main():
    parts = {part.__name__: part for part in (throughput, scaling, sizing)}
    chosen = [parts[name] for name in sys.argv[1:] or parts]
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, f"day-{seed}") for seed in range(CASSETTES)]
        for seed, folder in enumerate(folders):
            write_cassette(folder, seed=seed, km=KM, grade="worn")
        met = [part(Path(tempfile.mkdtemp(dir=name)), folders) for part in chosen]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
