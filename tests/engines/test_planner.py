"""What the planner picks, admits and refuses."""

import os
import re
import subprocess
import sys
from unittest import mock

import pytest
from problems import fixed, problem_of, shapes

from exactprob import Model
from exactprob.engines import ENGINES, Planning, WindowSums, planner
from exactprob.engines.planner import admitted, plans
from exactprob.errors import LimitError
from exactprob.model import Problem, Row, block_of
from exactprob.prices import CALL

DIE = tuple(range(6))
SQUARES = tuple(x * x for x in DIE)
PICKED = {
    "types": Problem(30, 0, fixed(1, 1, 1, 1), (Row((0, 123456, 500001, 10**6), 0, 10**7),)),
    "splitting": Problem(10**9, 0, fixed(4, 1), (Row((0, 1), 8 * 10**8, 8 * 10**8 + 10**4),)),
    "miller": Problem(10**5, 0, fixed(1, 2, 3, 4, 5, 6), (Row(DIE, 200000, 200600),)),
    "power": Problem(8, 0, fixed(*(x % 7 + 1 for x in range(1000))), (Row(tuple(range(1000)), 0, 3000),)),
    "miller-lines": Problem(800, 0, fixed(*[1] * 6), (Row(DIE, 2380, 2420), Row(SQUARES, 8780, 8820))),
    "occupancy": Problem(1000, 0, fixed(*[1] * 64), (), ((0, 30),) * 64),
    "product": Problem(1000, 0, fixed(1, 2, 3, 4, 5, 6), (), ((0, 300),) * 6),
}


@pytest.mark.parametrize("name", PICKED)
def test_the_planner_has_a_use_for_each_engine(name):
    assert plans(PICKED[name], [()], None, Planning())[0].engine.name == name


@pytest.mark.parametrize("name", PICKED)
def test_hopeless_work_is_refused_before_it_starts(name):
    small, factor = PICKED[name], 10**12
    rows = tuple(Row(g, lo * factor, hi * factor) for g, lo, hi in small.rows)
    bounds = tuple((lo, hi * factor) for lo, hi in small.bounds)
    with pytest.raises(LimitError, match="would take an estimated"):
        WindowSums(Problem(small.N * factor, 0, small.weights, rows, bounds), Planning(name)).prob.exact()


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("polya-recurrence", problem_of(10**5, 1, ["1/2"] * 3, ((0, 1, 2), 119_700, 120_300))),
        ("polya-recurrence", problem_of(3000, -1, [5000] * 6, (DIE, 9000, 9100))),
        ("polya-recurrence", problem_of(200, 1, ["1/3"] * 6, (DIE, 590, 610), ([x * x for x in DIE], 2150, 2250))),
        ("polya-stepping", problem_of(30, 1, ["1/2"] * 60, (range(60), 700, 900))),
        ("polya-residues", problem_of(10**18, 1, [1, 1, 1], ((0, 1, 2), 10**18, 10**18 + 10**9))),
    ],
)
def test_the_planner_admits_a_use_of_each_polya_engine(name, problem):
    plan = plans(problem, [()], None, Planning())[0]
    assert (plan.engine.name, Planning().fits(plan.cost)) == (name, True)


def digits_then_exact_ratio(N):
    sums = WindowSums(Problem(N, 0, fixed(1, 2, 3, 4, 5, 6), (Row(DIE, 2 * N, 2 * N + 9),)), Planning())
    (ratio,) = sums.ratios([block_of([0])])
    ratio.decimal(15)
    ratio.exact()
    return [plan.engine.exact for plan in sums.plans]


def test_digits_of_a_small_sum_come_from_a_run_that_also_gives_the_exact_value():
    assert digits_then_exact_ratio(30) == [True]
    assert digits_then_exact_ratio(10_000) == [False, True]


def python_calls(work):
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += event == "call"

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls


def test_a_search_of_many_nodes_for_few_types_is_refused_by_the_work_that_it_really_does():
    faces = range(14)
    spread = (352, 917, 888, 0, 550, 628, 73, 280, 744, 72, 577, 349, 313, 131)
    rows = Row(tuple(faces), 101, 101), Row(spread, 1018, 4271), Row(tuple(x**3 for x in faces), 10056, 10060)
    problem = Problem(14, 1, shapes(*[1] * 14), rows)
    limit = 0.1
    assert ENGINES["types"].cost(problem, [()], None).seconds < limit
    assert python_calls(lambda: ENGINES["types"].solve(problem, [()], None)) * CALL > 2 * limit
    with pytest.raises(LimitError, match="would take an estimated"):
        admitted(problem, [()], None, Planning("types", limit))


def advice_for(problem, bits, planning):
    with pytest.raises(LimitError) as refusal:
        admitted(problem, [()], bits, planning)
    return str(refusal.value).partition("; ")[2]


def two_rows(N):
    return Problem(N, 0, fixed(*[1] * 6), (Row(DIE, 3 * N, 5 * N), Row(SQUARES, 0, 11 * N)))


def test_a_larger_horizon_is_advised_only_where_it_fits():
    wide = (0, 10**5 + 3, 271828, 314159, 577215, 10**6)

    def tail(N):
        return Problem(N, 0, fixed(1, 2, 3, 4, 5, 6), (Row(wide, 600_000 * N, 10**6 * N),))

    planning = Planning("fourier", 0.5)
    larger = re.search(r"a larger N .* 10\^(\d+)", advice_for(tail(100), 80, planning))
    assert admitted(tail(10 ** int(larger[1])), [()], 80, planning)
    assert "larger" not in advice_for(two_rows(10**5), 80, Planning("miller-lines"))


def test_where_nothing_fits_only_the_limit_is_advised():
    assert advice_for(two_rows(10**4), 80, Planning(max_cost=1e-9)) == "raise the limit with --max-cost"


@pytest.mark.parametrize(
    ("prior", "where"),
    [
        ("Proportional(1, 2, 3, 4, 5, 6, 7, 8, 9)", "kl >= 1/10"),
        ("Dirichlet(1, 2, 3, 4, 5, 6, 7, 8)", "mean(log(x)) >= 1.7"),
        ("Die(2^40)", "kl >= 20"),
    ],
)
def test_a_refusal_of_a_letter_sum_names_a_smaller_horizon_that_fits(prior, where):
    model = Model(prior, where)
    with pytest.raises(LimitError, match=r"try a smaller N, such as \d+") as refusal:
        model.at(10**5, max_cost=0.5).prob().decimal()
    assert model.at(int(re.search(r"such as (\d+)", str(refusal.value))[1]), max_cost=0.5).prob().decimal()
    with pytest.raises(LimitError) as refusal:
        model.at(10**5, max_cost=1e-9).prob().decimal()
    assert "smaller" not in str(refusal.value)


def test_fewer_digits_are_advised_where_they_fit():
    sums = WindowSums(two_rows(10**9), Planning(max_cost=0.5))
    with pytest.raises(LimitError, match="ask for 4 digits"):
        sums.prob.decimal(500)
    assert sums.prob.decimal(4)


def test_a_quick_inversion_ends_the_search():
    problem = Problem(10**6, 0, fixed(*[1] * 6), (Row(DIE, 3 * 10**6, 5 * 10**6),))
    with mock.patch.object(planner, "_estimate", wraps=planner._estimate) as estimate:
        assert admitted(problem, [()], 80, Planning())[0].engine.name == "fourier"
    assert estimate.call_args.args[0] is ENGINES["fourier"].cost


@pytest.mark.parametrize("name", ENGINES)
def test_each_engine_is_the_module_of_its_name(name):
    assert ENGINES[name].name == name


FORK_DURING_AN_IMPORT = """
import os, signal, sys, threading, time
from exactprob.engines import ENGINES

begun = threading.Event()

def linger(event, arguments):
    if event == "import" and arguments[0] == "exactprob.inversion" and not begun.is_set():
        begun.set()
        time.sleep(0.1)

sys.addaudithook(linger)
threading.Thread(target=ENGINES.get, args=["fourier"]).start()
begun.wait()
if not os.fork():
    signal.alarm(20)
    print(ENGINES["fourier"].name)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_fork_while_another_thread_loads_an_engine():
    done = subprocess.run([sys.executable, "-c", FORK_DURING_AN_IMPORT], capture_output=True, check=True, timeout=60)
    assert done.stdout.split() == [b"fourier"]
