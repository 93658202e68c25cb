"""A problem's and a policy's share of a step, for every block of a tile.

Each stage is compiled apart from the loop that calls it, so compile time grows with policies plus
problems, not with their product.
"""

from regretlab.lanes.draws import Draw
from regretlab.lanes.primitives import as_bits, floor, fma, some, where
from regretlab.lanes.tile import Tile, seen_through
from regretlab.model.policies.base import Policy
from regretlab.model.problems.base import Problem
from regretlab.model.run import PLAYING, STARTING, Pull, Truth

START, ACT, LEARN, FINISH, OBSERVE, STOP = range(6)


def policy_stage(phase: int, blocks: int, policies: Tile[Policy], runs: Tile[Truth]) -> None:
    if phase == ACT:
        for block in range(blocks):
            runs[block].arm = policies[block].choose(seen_through(runs[block], PLAYING))
    elif phase == LEARN:
        for block in range(blocks):
            policy, run = policies[block], runs[block]
            seen = seen_through(run, PLAYING)
            arm, reward, pulls = run.arm, run.reward, run.arm_pulls
            total = run.total[arm] + reward
            run.total[arm] = total
            averaged = Pull(arm, reward, pulls, total, total / pulls, run.chance)
            estimate = policy.revise(seen, averaged)
            if run.keeps_estimates:
                run.estimate[arm] = estimate
            policy.learn(seen, Pull(arm, reward, pulls, total, estimate, run.chance))
    elif phase == FINISH:
        for block in range(blocks):
            runs[block].recommended = policies[block].recommend(seen_through(runs[block], PLAYING))
    elif phase == STOP:
        for block in range(blocks):
            holds = policies[block].stopping_rule_holds(seen_through(runs[block], PLAYING))
            runs[block].stopped = where(holds, 1.0, 0.0)
    else:
        for block in range(blocks):
            policies[block].start(seen_through(runs[block], STARTING))


def problem_stage(phase: int, blocks: int, problems: Tile[Problem], runs: Tile[Truth]) -> None:
    if phase == START:
        for block in range(blocks):
            problems[block].start(runs[block])
        return
    if phase == OBSERVE:
        for block in range(blocks):
            problems[block].observe(runs[block])
            runs[block].find_best_mean()
        return
    for block in range(blocks):
        run = runs[block]
        arm = run.arm
        if some(is_no_arm(run)):
            first = is_no_arm(run) & (run.fault_step == 0)
            run.fault_step = where(first, run.t, run.fault_step)
            run.fault_arm = where(first, arm, run.fault_arm)
        run.arm_mean = mean = run.true_mean[arm]
        run.regret += run.best_mean - mean
        run.explore_regret = fma(run.exploring, run.best_mean - mean, run.explore_regret)
        run.pulls[arm] = run.arm_pulls = pulls = run.pulls[arm] + 1
        run.set_noise(arm, pulls)
    # Two short loops, since the CPU can overlap their turns but not those of one long loop.
    for block in range(blocks):
        run = runs[block]
        run.reward = problems[block].reward(run.arm, run.arm_mean, Draw(as_bits(run.noise)))


def is_no_arm(run: Truth) -> bool:
    return min(floor(abs(run.arm)), run.arms - 1) != run.arm
