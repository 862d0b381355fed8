import json
import socket
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from math import comb
from multiprocessing import get_context

import pytest
from commands import process, run

import exactprob as ep
from exactprob.api.sweep import sweep

HALVES = "value prob --prior Bernoulli(1/2) --where mean(x)=1/2 -N 1..150 --exact --format json"
EXPECTED = [str(Fraction(comb(N, N // 2) * (N % 2 == 0), 2**N)) for N in range(1, 151)]


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, get_context("spawn"))])
def test_any_executor_gives_the_rows_in_order(pool):
    with pool(2) as executor:
        answers = sweep(ep.Model("Bernoulli(1/2)", "mean(x) = 1/2"), "prob", "1..150", exact=True, executor=executor)
        assert [answer.exact.text for answer in answers] == EXPECTED


def test_rows_are_computed_as_they_are_read():
    answers = sweep(ep.Model("Die(6)", "max(count) <= 1"), ["prob", "block(1)"], range(6, 10**5), digits=2)
    assert [(a.N, a.decimal, a.note) for a, _ in zip(answers, range(4))] == [
        (6, "0.015", None), (6, "0.17", None), (7, "0", None), (7, None, "empty window")
    ]  # fmt: skip


def test_jobs():
    assert [record["exact"] for record in json.loads(process(f"{HALVES} --jobs 2").out)] == EXPECTED


def test_a_dask_cluster_does_the_work(monkeypatch):
    from distributed import LocalCluster

    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **settings) as cluster:
        outcome = process(f"{HALVES} --scheduler {cluster.scheduler_address}")
        assert cluster.scheduler.n_tasks > 50
        monkeypatch.setattr("exactprob.cli.workers.__version__", "99")
        assert "install exactprob 99" in run(f"{HALVES} --scheduler {cluster.scheduler_address}").err
    assert (outcome.status, outcome.err) == (0, "")
    assert [record["exact"] for record in json.loads(outcome.out)] == EXPECTED


def test_a_scheduler_that_does_not_answer():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        outcome = run(f"{HALVES} --scheduler tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert (outcome.status, outcome.out) == (2, "")
    assert "no Dask scheduler" in outcome.err
