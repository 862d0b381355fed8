"""Fifteen digits, or more, for several constraints and for values with a wide span."""

from benchmarks.measure import call, shown
from benchmarks.races import answer
from exactprob.display import Table

ACTING = ["mean(x) >= 3.9", "freq(1) >= 0.15", "freq(3) <= 0.1"]
MOMENTS = ["mean(x) >= 3.85", "mean(x^2) <= 17.44", "freq(1) <= 0.133"]
FIVE = ["mean(x) >= 5.2", "freq(1) >= 0.12", "freq(3) <= 0.05", "freq(5) >= 0.2", "freq(8) <= 0.15"]
NEAR = ["mean(x) >= 3.5023", "mean(x^2) <= 15.1828", "freq(1) <= 0.1663"]
POWERS = [
    "mean(x) >= 2.7419",
    "mean(x^2) <= 9.721",
    "mean(x^3) >= 41.3323",
    "mean(x^4) <= 197.4421",
    "mean(x^5) >= 1014.6341",
]
POSTERIOR = "Dirichlet(100.5, 200.5, 70.5, 90.5, 33.5, 120.5)"
RECIPROCALS = "mean([1, 0.5, 0.333333, 0.25, 0.2, 0.166667])"
SQUARES = "mean([3.2761, 19.5364, 43.0336, 114.49, 146.8944, 222.6064])"


def urn(colours, N):
    balls = ", ".join(str(N // 4 * (1 + (7 * x * x + 3 * x) % 9)) for x in range(colours))
    where = [f"mean(x) >= {0.56 * colours:.2f}", f"mean(x^2) <= {0.37 * colours**2:.1f}"]
    return f"An urn of {colours} colours", f"Urn({balls})", where, str(N), 15


ROWS = [
    ("Two constraints", "Die(6)", MOMENTS[:2], "10^12", 30),
    *(("Three that act", "Die(6)", ACTING, N, 15) for N in ("200", "1000", "10^5", "10^6")),
    *(("Three, one of them loose", "Die(6)", MOMENTS, N, 15) for N in ("200", "1000")),
    ("Three near the mean", "Die(6)", NEAR, "2616668", 15),
    ("Three on seven letters", "Die(7)", ["mean(x) >= 4.5", "mean(x^2) <= 23", "freq(1) >= 0.08"], "10^6", 15),
    ("Four that act", "Die(8)", FIVE[:4], "10^9", 15),
    ("Five that act", "Die(8)", FIVE, "10^9", 15),
    ("Five moments", "Proportional(4, 7, 4, 5, 2, 1)", POWERS, "10^9", 15),
    *(urn(colours, N) for colours in (6, 20) for N in (300, 1000, 10**6)),
    ("A Dirichlet posterior", POSTERIOR, ["mean(x) >= 3.3"], "10^9", 15),
    ("A Dirichlet posterior", POSTERIOR, ["mean(x) >= 3.3", "mean(x^2) <= 14"], "10^9", 15),
    ("Shapes that add up to 17", "Dirichlet(1, 4, 4, 5/2, 3/2, 4)", ["mean(x) >= 4.109"], "10^9", 15),
    ("Many denominators", "Die(20)", ["mean(1/x) >= 0.2"], "10^4", 15),
    ("Rounded fractions", "Die(6)", [f"{RECIPROCALS} >= 0.414"], "10^4", 15),
    ("Rounded fractions", "Die(6)", [f"{RECIPROCALS} >= 0.551"], "10^6", 15),
    ("Four decimals", "Die(6)", [f"{SQUARES} <= 91.639"], "300", 15),
]


def row(work, prior, where, N, digits):
    run = call(answer, (prior, where), ["prob"], N, False, digits)
    return [work, ", ".join(where), N, str(digits), shown(run.seconds), f"{run.megabytes:.0f} MB"]


def table():
    return Table(["Model", "Window", "N", "Digits", "exactprob", "Memory"], (row(*each) for each in ROWS))
