"""How often the intervals hold the true mean, when rare stuck runs make up most of it.

python benchmarks/intervals.py      prints two Markdown tables

Samples are drawn from a pool of runs, whose own mean stands for the truth.
"""

import numpy as np

import regretlab
from regretlab.analysis.intervals import mean_interval, moments, standard_error
from regretlab.analysis.precision import runs_for
from regretlab.study.sizing import LEAST_RUNS

POOL, SAMPLES = 100_000, 2000
MOST_RUNS = 100_000  # what the default budget allows at this horizon


def covers(sample, truth, stretched=True):
    mean, squares, skew = moments(sample)
    error = standard_error(squares, len(sample))
    low, high = mean_interval(mean, error, len(sample), skew * stretched)
    return low < truth < high


def at_fixed_counts(pool):
    print("| runs | Student's | with Hall's stretch |\n|--:|--:|--:|")
    for runs in (100, 200, 2000, 10_000):
        samples = np.random.default_rng(runs).choice(pool, (SAMPLES, runs))
        shares = (np.mean([covers(s, pool.mean(), hall) for s in samples]) for hall in (0, 1))
        print(f"| {runs:,} | " + " | ".join(f"{share:.0%}" for share in shares) + " |")


def at_precisions(pool):
    print("| precision | median runs | reached | held | held, if it could stop from 32 runs |")
    print("|--:|--:|--:|--:|--:|")
    for precision in (0.5, 0.2, 0.1, 0.01):
        random, trials = np.random.default_rng(0), {LEAST_RUNS: [], 32: []}
        for _ in range(SAMPLES):
            sample = random.choice(pool, MOST_RUNS)
            for first, outcomes in trials.items():
                runs, reached = runs_for(precision, lambda n, s=sample: s[:n], first, MOST_RUNS)
                outcomes.append((runs, reached, covers(sample[:runs], pool.mean())))
        (runs, reached, held), (*_, early) = (np.transpose(each) for each in trials.values())
        shares = " | ".join(f"{each.mean():.1%}" for each in (reached, held, early))
        print(f"| {precision:.0%} | {np.median(runs):,.0f} | {shares} |")


if __name__ == "__main__":
    problem = {"family": "bernoulli", "means": [0.3, 0.5, 0.7]}
    policy = {"name": "epsilon_greedy", "schedule": {"name": "inverse", "c": 10}}
    pool = regretlab.simulate(problem, policy, 100_000, POOL).runs.regret.to_numpy()
    print(f"mean {pool.mean():.0f}, median {np.median(pool):.0f}\n")
    at_fixed_counts(pool)
    print()
    at_precisions(pool)
