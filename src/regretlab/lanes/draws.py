"""Random values as pure functions of a place in the SplitMix64 sequence (Steele et al., 2014)."""

import math
from typing import NamedTuple

from regretlab.lanes.layout import Table
from regretlab.lanes.maths import INTEGERS, ONE, exp, log_gamma, polynomial, rough_log, single_log
from regretlab.lanes.primitives import (
    Bits,
    as_bits,
    as_real,
    double,
    floor,
    fma,
    low_word,
    single,
    some,
    sqrt,
    where,
)

_STRIDE = Bits(0x9E3779B97F4A7C15)
_SIGN = Bits(1 << 31)
_MOST_PROPOSALS = 32  # each is accepted 95% of the time or more
_FEW_TOSSES = 63.0  # each takes one bit of a draw
_ROOT_2 = math.sqrt(2)
# √2·sin(πx)/x and √2·cos(πx) as Taylor series in x², highest power first; within 10⁻⁷ for |x| ≤ ½.
_SINE, _COSINE = (
    tuple(_ROOT_2 * (-1) ** (n // 2) * math.pi**n / math.factorial(n) for n in range(top, -1, -2))
    for top in (11, 12)
)


def split_mix(start: Bits, count: Bits) -> Bits:
    """The output of SplitMix64 `count` steps after the state `start`."""
    z = start + count * _STRIDE
    z = (z ^ (z >> 30)) * Bits(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> 27)) * Bits(0x94D049BB133111EB)
    return z ^ (z >> 31)


def _one_to_two(bits: Bits) -> float:
    """The leading 52 bits as a number in [1, 2)."""
    return as_real((bits >> 12) | ONE)


class Draw(NamedTuple):
    """64 random bits, yet to be given a distribution. Asking twice gives the same value."""

    bits: Bits

    def branch(self, label: int) -> "Draw":
        """A further, independent draw for each whole number."""
        return Draw(split_mix(self.bits, Bits(label) + Bits(1)))

    def uniform(self) -> float:
        """Uniform on [0, 1)."""
        return _one_to_two(self.bits) - 1.0

    def below(self, count: float) -> float:
        """One of 0, 1, …, count − 1. It takes the lowest 32 bits, so `uniform` is independent."""
        return floor(fma(_one_to_two(self.bits << 32), double(count), -double(count)))

    def normal(self) -> float:
        """N(0, 1) by Box and Muller, shaped in single precision."""
        return double(self._single_normal())

    def normals(self) -> tuple[float, float]:
        """Two independent N(0, 1), for little more than the cost of one."""
        x, y = self._single_normals()
        return double(x), double(y)

    def categorical(self, weights: Table) -> float:
        """An index, with a chance in proportion to its weight; NaN if these make no sense."""
        total, lowest = 0.0, 0.0
        for i in range(len(weights)):
            total, lowest = total + weights[i], min(lowest, weights[i])
        threshold, so_far, index = self.uniform() * total, 0.0, 0.0
        for i in range(len(weights) - 1):
            so_far += weights[i]
            index += so_far <= threshold
        return where((total > 0) & (total < math.inf) & (lowest >= 0), index, math.nan)

    def exponential(self) -> float:
        """With mean 1."""
        return -rough_log(2.0 - _one_to_two(self.bits))

    def gamma(self, shape: float) -> float:
        """Gamma(shape, 1); NaN unless 0 < shape < 10³⁸."""
        x, luck = self._single_normal(), self.branch(0).bits
        if not some(shape < 1):
            return self._large_gamma(shape, x, luck)
        return self._large_gamma(shape + (shape < 1), x, luck) * exp(self._log_shrinkage(shape))

    def beta(self, a: float, b: float) -> float:
        """Beta(a, b), as X/(X + Y) for two gamma draws; NaN unless both shapes are above 0."""
        other, (for_a, for_b) = self.branch(0), self._single_normals()
        x = self._large_gamma(a + (a < 1), for_a, other.bits)
        y = other._large_gamma(b + (b < 1), for_b, other.bits >> 32)
        if some(min(a, b) < 1):  # as a ratio, since with tiny shapes X and Y both round to 0
            y *= exp(other._log_shrinkage(b) - self._log_shrinkage(a))
        return x / (x + y)

    def heads(self, tosses: float) -> float:
        """Binomial(tosses, ½), for a whole number of tosses."""
        unused = as_bits(INTEGERS + max(_FEW_TOSSES - tosses, 0.0)) & Bits(63)
        few = _count_ones((self.bits >> 1) >> unused)
        if not some(tosses > _FEW_TOSSES):
            return few
        return self._many_heads(tosses, where(tosses > _FEW_TOSSES, -1.0, few))

    def _many_heads(self, tosses: float, count: float) -> float:
        """Replaces a count of −1, by rejection from a rounded normal.

        With m = tosses/2 + 1, the chance of d more heads than half is in proportion to exp(−h) for
        h = ln Γ(m + d) + ln Γ(m − d) − 2 ln Γ(m), and d²/m ≤ h ≤ d²/((m − ½)(1 − d²/m²)). A normal
        of variance (m + w)/2 covers that, rounding included, once it is raised by exp(1/4w).
        """
        m = fma(tosses, 0.5, 1.0)
        w = sqrt(0.5 * m)
        sd, cover = sqrt(0.5 * (m + w)), 0.25 / w
        for attempt in range(_MOST_PROPOSALS):
            x = self.branch(2 * attempt).normal()
            heads = floor(fma(sd, x, m - 0.5))
            d = heads - 0.5 * tosses
            allowed = self.branch(2 * attempt + 1).exponential() + 0.5 * x * x - cover
            hopeful = (count < 0) & (abs(d) <= 0.5 * tosses) & (d * d <= allowed * m)
            fits = d * d * m * m <= allowed * (m - 0.5) * (m * m - d * d)
            if some(hopeful & ~fits):  # type: ignore[arg-type]
                fits |= log_gamma(m + d) + log_gamma(m - d) - 2 * log_gamma(m) <= allowed
            count = where(hopeful & fits, heads, count)
            if not some(count < 0):
                return count
        return where(count < 0, math.nan, count)

    def _polar(self) -> tuple[float, float]:
        """A radius over √2, and from the lowest 24 bits an angle within ±½ of a half turn."""
        radius = sqrt(-single_log(single(2.0 - _one_to_two(self.bits))))
        return radius, fma(low_word((self.bits << 8) ^ _SIGN), 2.0**-32, 2.0**-25)

    def _single_normal(self) -> float:
        radius, angle = self._polar()
        return radius * (angle * polynomial(_SINE, angle * angle))

    def _single_normals(self) -> tuple[float, float]:
        """At twice the angle, which covers the whole circle."""
        radius, angle = self._polar()
        sine, cosine = angle * polynomial(_SINE, angle * angle), polynomial(_COSINE, angle * angle)
        return radius * (_ROOT_2 * fma(-sine, sine, 1.0)), radius * (_ROOT_2 * sine * cosine)

    def _log_shrinkage(self, shape: float) -> float:
        """Gamma(a) = Gamma(a + 1)·U^(1/a), which serves for a < 1."""
        power = -self.branch(2 * _MOST_PROPOSALS + 1).exponential() / shape
        return where(shape >= 1, 0.0, where(shape > 0, power, math.nan))

    def _large_gamma(self, shape: float, x: float, luck: Bits) -> float:
        """Marsaglia and Tsang (2000), for shape ≥ 1, from a first normal x and 32 random bits."""
        d = shape - 1 / 3
        c = sqrt(single(d)) / (3.0 * single(d))
        cube, sure = _propose(c, x, luck)
        if not some(~sure):  # type: ignore[arg-type]
            return d * cube
        value = where(c > 0, -1.0, math.nan)  # −1: still waiting
        for attempt in range(_MOST_PROPOSALS):
            y = double(c * x)
            log_chance = d * (rough_log(cube) - y * fma(y - 1.5, y, 3.0))
            sure |= (cube > 0) & (double(single_log(1.0 - _share(luck))) < log_chance)
            value = where((value < 0) & sure, d * cube, value)
            if not some(value < 0):
                return value
            x = self.branch(2 * attempt + 1)._single_normal()
            luck = self.branch(2 * attempt + 2).bits
            cube, sure = _propose(c, x, luck)
        return where(value < 0, math.nan, value)


def _count_ones(bits: Bits) -> float:
    """Summed in pairs, then in fours, then in bytes, which one multiplication adds up."""
    pairs = (bits & Bits(0x5555555555555555)) + ((bits >> 1) & Bits(0x5555555555555555))
    fours = (pairs & Bits(0x3333333333333333)) + ((pairs >> 2) & Bits(0x3333333333333333))
    eights = (fours + (fours >> 4)) & Bits(0x0F0F0F0F0F0F0F0F)
    return as_real(((eights * Bits(0x0101010101010101)) >> 56) | as_bits(INTEGERS)) - INTEGERS


def _share(bits: Bits) -> float:
    return fma(low_word(bits), 2.0**-32, 0.5)


def _propose(c: float, x: float, luck: Bits) -> tuple[float, bool]:
    """(1 + y)³ for y = cx, and whether it passes a test that needs no logarithm.

    The chance of acceptance is at least 1 − (xy)²/(12·min(1, 1 + y)).
    """
    y = c * x
    root = 1.0 + double(y)
    return root * root * root, _share(luck) * min(12.0 * y + 12.0, 12.0) > (x * y) * (x * y)
