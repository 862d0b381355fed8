"""Requests whose work grows with N or with the digits, at sizes where that shows."""

from benchmarks.measure import call, shown
from benchmarks.races import ROOT, answer
from exactprob import Model
from exactprob.display import Table

SIX_SHAPES = "Dirichlet(1/2, 1, 3/2, 2, 5/2, 3)"
THREE_SHAPES = "Dirichlet(1/2, 1/3, 5/2)"
SIX_COLOURS = "Urn(3*10^6, 10^6, 4*10^6, 10^6, 5*10^6, 2*10^6)"
THREE_ROWS = ("Die(6)", ["mean(x) >= 3.9", "freq(1) >= 0.15", "freq(3) <= 0.1"])


def places(model, N, count):
    return Model(*model).at(N).prob().decimal(places=count)


def types(model, N):
    return sum(1 for _ in Model(*model).at(N).types())


def prob(prior, where, N="10^6"):
    return f"{prior}, {' and '.join(where)}", N, answer, (prior, where), ["prob"], N, False, 15


ROWS = [
    ("10,000 places that are all 0", "10^12", places, ("Die(6)", "mean(x) = 4.5", ROOT), "10^12", 10_000),
    *((f"Three constraints, {d} digits", "10^6", answer, THREE_ROWS, ["prob"], "10^6", False, d) for d in (3, 15)),
    ("An exact tie by symmetry", "1000001", answer, ("Die(6)", "mean(x) > 3.5"), ["prob"], "1000001", True),
    prob("Dirichlet(1, 1, 1)", ["freq(1) <= 0.267", "freq(2) >= 0.4"]),
    prob(THREE_SHAPES, ["mean(x) >= 2.2", "mean(x^2) <= 6.5"]),
    prob(THREE_SHAPES, ["mean([0.3, 1.7, 4.1]) >= 2", "mean([5, 1, 2]) <= 2.2"]),
    prob(SIX_COLOURS, ["max(freq) <= 0.31", "min(freq) >= 0.0625"]),
    prob("Dirichlet(1/2, 1/2, 1/2, 1/2, 1/2, 1/2)", ["max(freq) <= 0.3"]),
    prob(SIX_SHAPES, ["max(freq) <= 0.4"]),
    prob(SIX_SHAPES, ["min(freq) >= 0.02"]),
    prob(SIX_SHAPES, ["min(freq) >= 0.02", "max(freq) <= 0.4"], "10^9"),
    ("82,110 types of a die", "30", types, ("Die(6)", "mean(x) >= 4"), 30),
    (
        "A loaded die, exact prob",
        "10^5",
        answer,
        ("Proportional(2, 4, 6, 3, 1, 4)", "mean(x) = 4.5", ROOT),
        ["prob"],
        "10^5",
        True,
    ),
]


def row(work, N, function, *arguments):
    run = call(function, *arguments)
    return [work, N, shown(run.seconds), f"{run.megabytes:.0f} MB"]


def table():
    return Table(["Work", "N", "exactprob", "Memory"], (row(*each) for each in ROWS))
