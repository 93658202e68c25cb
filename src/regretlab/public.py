"""The names that `import regretlab` offers."""

from regretlab.api import compare, simulate, trace
from regretlab.errors import InputError, SimulationError
from regretlab.lanes.draws import Draw
from regretlab.lanes.layout import per_arm, per_run, per_slot, shared
from regretlab.lanes.maths import exp, log
from regretlab.lanes.primitives import floor, some, sqrt, where
from regretlab.plugins import load_plugin
from regretlab.policies.assumptions import BoundedRewards
from regretlab.policies.base import IndexPolicy, Policy
from regretlab.policies.bayes_ucb import BayesUCB
from regretlab.policies.cusum_ucb import CusumUCB
from regretlab.policies.discounted import DiscountedThompson, DiscountedUCB
from regretlab.policies.epsilon_greedy import EpsilonGreedy
from regretlab.policies.exp3 import Exp3
from regretlab.policies.explore_then_commit import ExploreThenCommit
from regretlab.policies.gradient import Gradient
from regretlab.policies.imed import IMED
from regretlab.policies.kl_ucb import KLUCB
from regretlab.policies.moss import MOSS
from regretlab.policies.pursuit import Pursuit
from regretlab.policies.reinforcement_comparison import ReinforcementComparison
from regretlab.policies.schedules import Auer, Constant, Exponential, Inverse, Linear, Schedule
from regretlab.policies.sliding_window_ucb import SlidingWindowUCB
from regretlab.policies.softmax import Softmax
from regretlab.policies.successive_elimination import SuccessiveElimination
from regretlab.policies.thompson import Thompson
from regretlab.policies.tsallis_inf import TsallisInf
from regretlab.policies.ucb import UCB
from regretlab.policies.ucb1 import UCB1
from regretlab.policies.ucb2 import UCB2
from regretlab.policies.uniform import Uniform
from regretlab.policies.variance_ucb import UCBV, UCB1Tuned
from regretlab.problems.base import Problem
from regretlab.problems.bernoulli import Bernoulli
from regretlab.problems.beta import Beta
from regretlab.problems.empirical import Empirical
from regretlab.problems.exponential import ExponentialRewards
from regretlab.problems.family import Change, RewardFamily
from regretlab.problems.gaussian import Gaussian
from regretlab.problems.poisson import Poisson
from regretlab.problems.student_t import StudentT
from regretlab.problems.uniform import UniformRewards
from regretlab.run import Pull, Run
from regretlab.theory.base import Bound

__all__ = [
    "IMED",
    "KLUCB",
    "MOSS",
    "UCB",
    "UCB1",
    "UCB2",
    "UCBV",
    "Auer",
    "BayesUCB",
    "Bernoulli",
    "Beta",
    "Bound",
    "BoundedRewards",
    "Change",
    "Constant",
    "CusumUCB",
    "DiscountedThompson",
    "DiscountedUCB",
    "Draw",
    "Empirical",
    "EpsilonGreedy",
    "Exp3",
    "ExploreThenCommit",
    "Exponential",
    "ExponentialRewards",
    "Gaussian",
    "Gradient",
    "IndexPolicy",
    "InputError",
    "Inverse",
    "Linear",
    "Poisson",
    "Policy",
    "Problem",
    "Pull",
    "Pursuit",
    "ReinforcementComparison",
    "RewardFamily",
    "Run",
    "Schedule",
    "SimulationError",
    "SlidingWindowUCB",
    "Softmax",
    "StudentT",
    "SuccessiveElimination",
    "Thompson",
    "TsallisInf",
    "UCB1Tuned",
    "Uniform",
    "UniformRewards",
    "compare",
    "exp",
    "floor",
    "load_plugin",
    "log",
    "per_arm",
    "per_run",
    "per_slot",
    "shared",
    "simulate",
    "some",
    "sqrt",
    "trace",
    "where",
]
