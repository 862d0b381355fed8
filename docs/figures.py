"""The manual's figures: make figures."""

from pathlib import Path

import exactprob as ep
from exactprob.report.histogram_plot import plot_histogram

HERE = Path(__file__).parent

ep.plot(
    ep.Model.load("bernoulli"),
    {"The paper's bound (19)": "master_bound", "Csiszár's bound": "csiszar_bound", "The true distance": "tv_total"},
    "25..10^6:*2",
    HERE / "bounds.svg",
    m=5,
    ylabel="Total variation, for a block of 5",
)

ep.plot(
    ep.Model.load("dirichlet"),
    {
        "In the window": "posterior_mean(3)",
        "Under exact conditioning": (ep.Model.load("dirichlet", window=0), "posterior_mean(3)"),
        "The co-area limit": "limit(posterior_mean(3))",
    },
    "25..25600:*2",
    HERE / "convergence.svg",
    ylabel="Posterior mean of μ(3)",
)

plot_histogram(ep.Histogram.from_file(HERE / "waits.csv", range=(0, 4)), HERE / "histogram.svg")
