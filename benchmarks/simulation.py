"""Time simulation and the bootstrap beside a statsmodels loop, and measure their memory.

Run `python benchmarks/simulation.py` on an idle machine. Each time is the best of several.
With `--cpu` it counts processor time, which suits a busy machine.
"""

import argparse
import sys
import time
import tracemalloc
from collections.abc import Callable

import numpy as np
import statsmodels.api as sm

import lmcourse as lc

N, REPS, BETA = 100, 10_000, np.array([5.0, 2.0, 2.0])


def best(work: Callable[[], object], clock: Callable[[], float], tries: int) -> float:
    times = []
    for _ in range(tries):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def peak_megabytes(work: Callable[[], object]) -> float:
    """The most that Python and numpy held at once, beyond what they held before."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def report(name: str, value: float, unit: str, limit: float, at_least: bool = False) -> bool:
    met = value >= limit if at_least else value <= limit
    target = f"{'at least' if at_least else 'at most'} {limit:g}"
    print(f"{name:<52}{value:8.2f} {unit:<3}({target}: {'met' if met else 'MISSED'})")
    return met


def speed(clock: Callable[[], float]) -> list[bool]:
    rng = np.random.default_rng(1)
    X = sm.add_constant(rng.normal(size=(N, 2)))
    mean = X @ BETA
    y = mean + rng.normal(size=N)
    fit = lc.ols(X, y)

    def their_simulation() -> object:
        fits = (sm.OLS(mean + rng.normal(size=N), X).fit() for _ in range(REPS))
        return [(each.params, each.bse) for each in fits]

    def our_simulation() -> object:
        sim = lc.simulate(X, BETA, reps=REPS, seed=1)
        return sim.estimates, sim.std_errors

    def their_bootstrap() -> object:
        return [sm.OLS(y[rows], X[rows]).fit().params for rows in rng.integers(N, size=(REPS, N))]

    jobs = {
        "simulation, statsmodels": (their_simulation, 3),
        "simulation, lmcourse": (our_simulation, 30),
        "the random draws alone": (lambda: rng.standard_normal((REPS, N)), 30),
        "case bootstrap, statsmodels": (their_bootstrap, 3),
        "case bootstrap, lmcourse": (lambda: lc.bootstrap(fit, reps=REPS, seed=1).estimates, 30),
    }
    print(f"{REPS:,} fits, n = {N}, p = {len(BETA)}")
    times = {name: best(work, clock, tries) for name, (work, tries) in jobs.items()}
    for name, seconds in times.items():
        print(f"{name:<52}{1000 * seconds:8.1f} ms")
    their_sim, our_sim, draws, their_boot, our_boot = times.values()
    return [
        report("simulation: statsmodels / lmcourse", their_sim / our_sim, "x", 50, at_least=True),
        report("simulation: lmcourse / the draws alone", our_sim / draws, "x", 1.6),
        report("bootstrap: statsmodels / lmcourse", their_boot / our_boot, "x", 60, at_least=True),
    ]


def memory() -> list[bool]:
    n, reps = 1000, 100_000
    design = lc.predictors.correlated(n, rho=0.5)
    X = design.draw(seed=1)
    fit = lc.ols(X, lc.errors.normal().draw(n, seed=2))
    jobs: dict[str, Callable[[], object]] = {
        "simulation, X fixed": lambda: lc.simulate(X, BETA, reps=reps, seed=1),
        "simulation, X drawn anew": lambda: lc.simulate(design, BETA, reps=reps, seed=1),
        "case bootstrap": lambda: lc.bootstrap(fit, "case", reps, seed=1),
        "residual bootstrap": lambda: lc.bootstrap(fit, "residual", reps, seed=1),
        "wild bootstrap": lambda: lc.bootstrap(fit, "wild", reps, seed=1),
    }
    print(f"\nPeak memory allocated, {reps:,} replicates, n = {n:,}")
    return [report(name, peak_megabytes(work), "MB", 500) for name, work in jobs.items()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="count processor time")
    clock = time.process_time if parser.parse_args().cpu else time.perf_counter
    sys.exit(0 if all(speed(clock) + memory()) else 1)
