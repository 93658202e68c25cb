"""Stages that the compiled loop calls back in Python, for code that cannot be compiled.

The loop then plays one run at a time, with every lane of its block as a copy of that run.
"""

import ctypes
import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, reduce
from threading import RLock
from typing import Any

import numpy as np

from regretlab.engine.plain import generator_word
from regretlab.engine.players import Snapshot, Template, worked_out
from regretlab.engine.stages import ACT, FINISH, LEARN, OBSERVE, START, STOP
from regretlab.lanes.primitives import Bits, as_bits
from regretlab.lanes.tile import Tile, for_all_arms
from regretlab.lanes.uncompiled import CheckedDraw, FirstLane, at_caller, entries
from regretlab.model.registry import Part
from regretlab.model.run import CONTEXT_SETTINGS, MEASURING, PLAYING, Pull, Run, Truth
from regretlab.support.errors import PluginError, suggest
from regretlab.support.origins import in_one_line, is_built_in, origin_of

_CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_int64)  # it has no need of the further arguments
_GLOBAL_GENERATORS = RLock()
_PLAIN_NUMBERS = {int, float, np.int64, np.float64, np.float32}
_CONTEXT_REFUSAL = PLAYING.refusal("context")


def _global_states() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()


def _set_global_states(states: tuple[Any, Any]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])


def _generator(key: Bits) -> np.random.Generator:
    bits, words = np.random.SFC64(0), [*(generator_word(key, i) for i in range(3)), 1]
    bits.state = bits.state | {"state": {"state": np.array(words, np.uint64)}}
    return np.random.Generator(bits)


class Interpreter:
    """Keeps each run's Python objects, and its own states of the global generators."""

    def __init__(self, runs: Tile[Truth], seed: int) -> None:
        self.objects: dict[str, Any] = {}  # of the current run
        self._runs, self._seed, self._numbers = runs, seed, runs.first_run("number").data
        self._number: float | None = None
        self._paused: dict[float, tuple[dict[str, Any], Any]] = {}
        self.keeps_paused_runs = False
        self._callbacks: list[Any] = []
        self._error: BaseException | None = None

    def stage(self, function: Callable[[int], None], part: Any) -> int:
        """The address by which the loop calls the function."""

        numbers, draws = self._numbers, CheckedDraw.used

        def call(phase: int) -> None:
            if self._error is None:
                try:
                    if numbers[0] != self._number:
                        self._switch()
                    function(phase)
                    if draws:
                        draws.clear()
                except Exception as error:
                    step = self._runs.header[self._runs.slots["t"]]
                    when = f"at step {step:.0f} of run {self._number:.0f}, seed {self._seed}"
                    self._error = in_one_line(error, origin_of(type(part)), when)
                except BaseException as error:
                    self._error = error

        self._callbacks.append(_CALLBACK(call))
        return ctypes.cast(self._callbacks[-1], ctypes.c_void_p).value or 0

    @contextmanager
    def playing(self) -> Iterator[None]:
        """Around a call of the loop. The caller's global generators are put back afterwards."""
        with _GLOBAL_GENERATORS:
            callers = _global_states()
            try:
                yield
            finally:
                if self._number is not None:
                    self._paused[self._number], self._number = (
                        (self.objects, _global_states()),
                        None,
                    )
                _set_global_states(callers)
                CheckedDraw.used.clear()
        if self._error:
            raise self._error

    def keep(self, numbers: Iterable[int]) -> None:
        self._paused = {number: self._paused[number] for number in numbers}

    def _switch(self) -> None:
        if self._number is not None and self.keeps_paused_runs:
            self._paused[self._number] = self.objects, _global_states()
        self._number = self._numbers[0]
        if self._number in self._paused:
            self.objects, states = self._paused.pop(self._number)
            _set_global_states(states)
        else:
            self.objects, key = {}, as_bits(self._runs.first_run("_key")[0])
            if not self.keeps_paused_runs:
                self._paused.clear()
            random.seed(int(generator_word(key, 3)))
            np.random.seed(np.array([generator_word(key, 4)]).view(np.uint32))


class _ObservedRun:
    """What a policy sees, as plain attributes."""

    def __init__(self, seen: FirstLane) -> None:
        arms, key = seen.arms, seen._key
        books = {"pulls": np.zeros(arms, int), "total": np.zeros(arms), "estimate": np.zeros(arms)}
        vars(self).update(
            {name: entries(each, PLAYING.refusal(name)) for name, each in books.items()}
        )
        vars(self).update(t=0, horizon=seen.horizon, arms=arms, number=seen.number, _key=key)
        vars(self).update(exploring=0.0, chance=0.0, _wrote=False, rng=_generator(as_bits(key)))
        vars(self).update({name: getattr(seen, name) for name in CONTEXT_SETTINGS})
        vars(self)["_books"] = [each.data for each in books.values()]  # for the engine to write

    def draw(self, purpose: str, index: int = 0) -> CheckedDraw:
        run: Any = self
        return CheckedDraw(*Run.draw(run, purpose, index))

    def __getattr__(self, name: str) -> Any:
        if name in dir(Truth) or name == "moving":
            raise at_caller(PLAYING.refusal(name))
        raise AttributeError(
            f"run has no {name!r}; {suggest(name, (n for n in vars(self) if n[0] != '_'))}"
        )

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in PLAYING.writable:
            raise at_caller(PLAYING.refusal(name))
        vars(self).update({name: np.float64(value), "_wrote": True})


def _schedules(part: Any) -> dict[str, Any]:
    kind: Any = type(part)
    values = {name: getattr(part, name) for name in (*kind.model_fields, *worked_out(kind))}
    own = {name: value for name, value in values.items() if hasattr(value, "evaluates_to")}
    inner = part.named_parts().items()
    return own | {
        f"{k}.{name}": each for k, held in inner for name, each in _schedules(held).items()
    }


def policy_in_python(
    interpreter: Interpreter, policy: Any, seen: Tile[Truth], undoing: bool = False
) -> tuple[int, Tile[Any]]:
    """The stage, and a tile whose header holds the values of the policy's schedules.

    A step of a light policy takes less time than calling it, so all that can be is looked up here.
    If `undoing`, a second choice within a step starts from the same state as the first.
    """
    schedules = _schedules(policy) | policy.scheduled_settings()
    own = Tile(_holder(len(schedules))(), 1, 0)
    own.schedules = dict(zip(own.slots.values(), schedules.values(), strict=True))
    scheduled = [(key.split("."), slot) for key, slot in zip(schedules, own.schedules, strict=True)]
    template, lane = Template(policy, seen.arms), FirstLane(seen)
    revises = type(policy).revise.__qualname__ != "Policy.revise"
    step, rows = seen.header[seen.slots["t"] :].data, seen.blocks[0]
    chosen, blind, chances = (rows[seen.rows[name]] for name in ("arm", "exploring", "chance"))
    totals, estimates = ([*rows[seen.rows[name]]] for name in ("total", "estimate"))
    arm_of, pulls_of, chance_of = (seen.first_run(n).data for n in ("arm", "arm_pulls", "chance"))
    rewards, arms, new_tuple = seen.first_run("reward"), seen.arms, tuple.__new__
    features, fresh = seen.first_run("context").reshape(seen.shapes["context"]), lane.fresh_context

    def call(phase: int) -> None:
        if phase == START:
            run = _ObservedRun(lane)
            interpreter.objects["policy"] = template.new(), run, vars(run)
        player, run, state = interpreter.objects["policy"]
        state["t"] = int(step[0])
        if fresh or phase == START:  # a copy, which the policy may keep
            state["context"] = entries(for_all_arms(features.copy(), arms), _CONTEXT_REFUSAL)
        if scheduled:
            set_scheduled(player)
        if phase == ACT:
            if undoing:
                _undo_any_choice(interpreter.objects, player, run)
            arm = player.choose(run)
            chosen.fill(arm if type(arm) in _PLAIN_NUMBERS else _number(arm, "choose"))
            if state["_wrote"]:
                blind.fill(state["exploring"])
                chances.fill(state["chance"])
        elif phase == LEARN:
            if 0 <= arm_of[0] < arms:  # or else the fault is on record
                arm, count, reward = int(arm_of[0]), int(pulls_of[0]), rewards[0]
                pulls, total, estimate = state["_books"]
                pulls[arm] = count
                total[arm] = earned = reward + total[arm]
                totals[arm].fill(earned)
                mean = earned / count
                pull = new_tuple(Pull, (arm, reward, count, earned, mean, chance_of[0]))
                if revises:
                    mean = np.float64(_number(player.revise(run, pull), "revise"))
                    pull = pull._replace(estimate=mean)
                estimate[arm] = mean
                estimates[arm].fill(mean)
                player.learn(run, pull)
        elif phase == FINISH:
            rows[seen.rows["recommended"]] = _recommended(player, run)
        elif phase == STOP:
            rows[seen.rows["stopped"]] = bool(_number(player.stopping_rule_holds(run), "stops"))
        else:
            read_only, state["estimate"] = run.estimate, entries(np.asarray(state["_books"][2]))
            player.start(run)
            state["estimate"], rows[seen.rows["estimate"]] = read_only, read_only[:, None]

    def set_scheduled(player: Any) -> None:
        for (*parents, name), slot in scheduled:
            settings, value = vars(reduce(getattr, parents, player)), own.header[slot]
            settings[name] = value if isinstance(settings[name], float | Part) else int(value)

    return interpreter.stage(call, policy), own


def _undo_any_choice(objects: dict[str, Any], player: Any, run: _ObservedRun) -> None:
    step, snapshot, dice, notes = objects.get("before choosing", (0, None, None, None))
    if step == run.t:
        snapshot.restore()
        run.rng.bit_generator.state = dice
        vars(run).update(notes)
    else:
        notes = {name: getattr(run, name) for name in PLAYING.writable}
        objects["before choosing"] = run.t, Snapshot(player), run.rng.bit_generator.state, notes


@cache
def _holder(count: int) -> Any:
    names = [f"schedule{i}" for i in range(count)]
    types = staticmethod(lambda: dict.fromkeys(names, float))
    return type("Holder", (), {"setting_types": types, **dict.fromkeys(names, 0.0)})


def _recommended(player: Any, run: _ObservedRun) -> float:
    """It is also asked midway, which must not change the run's later draws."""
    if is_built_in(type(player).recommend):
        return float(player.recommend(run))
    own, shared = run.rng.bit_generator.state, _global_states()
    arm = _number(player.recommend(run), "recommend")
    run.rng.bit_generator.state = own
    _set_global_states(shared)
    return arm


class _InterpretedNoise(CheckedDraw):
    @cached_property
    def rng(self) -> np.random.Generator:
        return _generator(self.bits)


def problem_in_python(interpreter: Interpreter, problem: Any, runs: Tile[Truth]) -> int:
    template, run = Template(problem, runs.arms), FirstLane(runs)
    block, rewards = runs.blocks[0], runs.blocks[0, runs.rows["reward"]]

    def call(phase: int) -> None:
        if phase == START:
            interpreter.objects["problem"] = template.new()
            interpreter.objects["problem"].start(run)
            block[:] = block[:, :1]
        elif phase == OBSERVE:
            interpreter.objects["problem"].observe(run)
            run.find_best_mean()
            block[:] = block[:, :1]
        elif 0 <= run.arm < run.arms:
            paid = interpreter.objects["problem"].reward(
                int(run.arm), run.arm_mean, _InterpretedNoise(as_bits(run.noise))
            )
            rewards.fill(_number(paid, "reward"))

    return interpreter.stage(call, problem)


def metrics_in_python(
    interpreter: Interpreter, metrics: list[Any], runs: Tile[Truth], readings: Tile[Any]
) -> tuple[int, int]:
    """The stages that update them, and that read them."""
    templates, run = [Template(each, runs.arms) for each in metrics], FirstLane(runs, MEASURING)

    def update(phase: int) -> None:
        if phase == START:
            interpreter.objects["metrics"] = [template.new() for template in templates]
        arm = int(run.arm) if 0 <= run.arm < run.arms else 0
        pull = Pull(
            arm, run.reward, int(run.arm_pulls), run.total[arm], run.estimate[arm], run.chance
        )
        for metric in interpreter.objects["metrics"]:
            metric.start(run) if phase == START else metric.update(run, pull)

    def read(first_row: int) -> None:
        for row, metric in enumerate(interpreter.objects["metrics"], first_row):
            readings.blocks[0, row] = _number(metric.final(run), "final")

    return interpreter.stage(update, metrics[-1]), interpreter.stage(read, metrics[-1])


def _number(value: Any, method: str) -> float:
    try:
        return float(value.item() if isinstance(value, np.ndarray) else value)
    except (TypeError, ValueError):
        raise PluginError(f"{method} must return a number, not {value!r:.60}") from None
