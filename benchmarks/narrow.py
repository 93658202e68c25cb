"""Single against double precision, on a million runs at each edge of the rule that allows singles.

python benchmarks/narrow.py [--runs N] [EDGE ...]      prints Markdown

Each entry is the largest difference between the two means of regret, of the first arm's pulls and
of `best_chosen`, in standard errors of one such mean. In brackets is the share of runs whose pulls
differ.
"""

import argparse
from collections.abc import Callable
from typing import Any

import regretlab
from regretlab.engine.cell import Cell
from regretlab.model.policies.narrowing import LEAST_SD, LONGEST_HORIZON, Narrowed

Case = tuple[dict[str, Any], regretlab.Policy, int]  # a problem, a policy and a horizon
POLICIES = [
    regretlab.EpsilonGreedy(schedule=regretlab.Constant(epsilon=0.1)),
    regretlab.UCB(),
    regretlab.UCB1(),
    regretlab.Thompson(),
]
COLUMNS = ["regret", "pulls_0", "best_chosen"]
STEPS = 1000


def is_narrow(problem: dict[str, Any], policy: regretlab.Policy, horizon: int) -> bool:
    cell = Cell.parse({"problem": problem, "policy": policy, "horizon": horizon})
    return isinstance(cell.playing_policy, Narrowed)


def at_the_edge(case: Callable[[float], Case]) -> Case:
    """With the largest value for which it still runs narrow."""
    inside, outside = 0.0, 1e6
    for _ in range(60):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if is_narrow(*case(middle)) else (inside, middle)
    return case(inside)


def gaussian(*means: float, sd: float = 1) -> dict[str, Any]:
    return {"family": "gaussian", "means": means, "sd": sd}


def bernoulli(*means: float) -> dict[str, Any]:
    return {"family": "bernoulli", "means": means}


def edges(policy: regretlab.Policy) -> dict[str, Case]:
    """Some of them the policy plays only in doubles."""
    bonus = {"ucb": "c", "epsilon_greedy": "initial", "thompson": "prior_sd"}.get(policy.name)
    first = policy.model_copy(update={"ties": "first"})
    cases = {
        "longest horizon": at_the_edge(lambda x: (gaussian(x, x + 0.01), policy, LONGEST_HORIZON)),
        "largest offset": at_the_edge(lambda x: (gaussian(x, x + 0.1, x + 0.2), policy, STEPS)),
        "largest offset, 10 steps": at_the_edge(lambda x: (gaussian(x, x + 0.5), policy, 10)),
        "smallest gap": at_the_edge(lambda x: (gaussian(x, x + 1e-9), first, STEPS)),
        "rarest reward": (bernoulli(1e-9, 1e-6, 1e-4), policy, STEPS),
        "rarest loss": (bernoulli(1 - 1e-4, 1 - 1e-6, 1), policy, STEPS),
        "least noise": (gaussian(0, LEAST_SD / 10, sd=LEAST_SD), policy, STEPS),
    }
    if bonus:
        cases["largest bonus"] = at_the_edge(
            lambda x: (gaussian(0, 0.1), policy.model_copy(update={bonus: x}), STEPS)
        )
    return {name: case for name, case in cases.items() if is_narrow(*case)}


def in_doubles(policy: regretlab.Policy) -> regretlab.Policy:
    """A subclass runs narrow only if it asks to."""
    return WIDE[policy.name](**dict(policy))


def differences(case: Case, runs: int) -> tuple[float, float]:
    problem, policy, horizon = case
    narrow, wide = (
        regretlab.simulate(problem, each, horizon, runs, scouts=False).runs[COLUMNS]
        for each in (policy, in_doubles(policy))
    )
    errors = ((narrow.mean() - wide.mean()).abs() / wide.sem()).fillna(0)
    return float(errors.max()), float((narrow.pulls_0 != wide.pulls_0).mean())


WIDE = {each.name: type(f"Wide{type(each).__name__}", (type(each),), {}) for each in POLICIES}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("edges", nargs="*")
    parser.add_argument("--runs", type=int, default=10**6)
    given = parser.parse_args()
    cases = [edges(policy) for policy in POLICIES]
    print("| edge |", *(f"{policy.name} |" for policy in POLICIES))
    print("|---|" + "--:|" * len(POLICIES))
    for name in given.edges or dict.fromkeys(name for own in cases for name in own):
        found = (differences(own[name], given.runs) if name in own else None for own in cases)
        entries = (f"{each[0]:.3f} ({each[1]:.2%}) |" if each else "|" for each in found)
        print(f"| {name} |", *entries, flush=True)
