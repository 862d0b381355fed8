"""A few digits for one sum of real values under a fixed baseline, at any N and on any number of letters."""

from flint import arb

from exactprob.arithmetic import working_bits
from exactprob.engines.engine import Cost
from exactprob.engines.real_windows import Method, RealWindow
from exactprob.inversion.meter import Meter
from exactprob.inversion.plans.real_rows import smoothing_plan, strong_share
from exactprob.inversion.smoothing import BLOCK_PRODUCTS, HARMONIC_PRODUCTS, Smoothing
from exactprob.model import Sampling
from exactprob.prices import ball_work


def _laid_out(window: RealWindow) -> Smoothing:
    plan = smoothing_plan(window.problem, window.outlook, window.bits, window.longest)
    return Smoothing(window.problem, window.rows[0], window.blocks, plan)


def _work(run: Smoothing, phases: int) -> Cost:
    letters, draws = len(run.row.values), run.fewest_draws
    cells = run.harmonics / run.stride
    strong = run.harmonics * strong_share(run.tilt.law, phases, draws, run.nats) + run.nats
    halved = cells * strong_share(run.tilt.law, phases, 6 * run.nats, run.nats) if run.stride > 1 else 0
    each = HARMONIC_PRODUCTS + BLOCK_PRODUCTS * len(run.blocks) + 5 * letters
    products = 2000 * letters + cells * (3 + letters / 4) + halved * (30 + 10 * letters) + strong * each
    return Cost(products * ball_work(working_bits()))


def _cost(window: RealWindow) -> Cost | None:
    problem = window.problem
    if problem.sampling != Sampling.FIXED or problem.rows or problem.bounds or len(window.rows) > 1:
        return None
    return _work(_laid_out(window), window.phases) if window.longest < problem.N else None


def _masses(window: RealWindow) -> list[arb]:
    return _laid_out(window).masses(Meter())


ENGINE = Method(_cost, _masses).engine("smoothing")
