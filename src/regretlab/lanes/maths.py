"""Elementary functions from additions and multiplications, so every CPU gives the same bits."""

import math

from regretlab.lanes.primitives import (
    Bits,
    as_bits,
    as_real,
    double,
    floor,
    fma,
    split_exponent,
    where,
)

ONE = as_bits(1.0)
INTEGERS = 2.0**52  # added to a whole number, it leaves that number in the lowest bits
_ROOT_HALF = as_bits(math.sqrt(0.5))
_MANTISSA = Bits(2**52 - 1)
_LN_2 = 0.6931471805599453
_SMALLEST_NORMAL = 2.0**-1022
_TWICE_ATANH = tuple(2 / power for power in range(19, 0, -2))  # over x, as a series in x²
_ROUGH_TWICE_ATANH = _TWICE_ATANH[-6:]
_SINGLE_TWICE_ATANH = _TWICE_ATANH[-4:]
_LN_2_REMAINDER = 2.3190468138462996e-17
_TWICE_EXP = tuple(2 / math.factorial(power) for power in range(13, -1, -1))
_STIRLING = (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_HALF_LN_2_PI = 0.9189385332046728
# Hart (1968): P(Z > z)·exp(z²/2) as a ratio of two polynomials.
_TAIL_ABOVE = (
    *(0.0352624965998911, 0.700383064443688, 6.37396220353165, 33.912866078383),
    *(112.079291497871, 221.213596169931, 220.206867912376),
)
_TAIL_BELOW = (
    *(0.0883883476483184, 1.75566716318264, 16.064177579207, 86.7807322029461),
    *(296.564248779674, 637.333633378831, 793.826512519948, 440.413735824752),
)
_NORMAL_PEAK = 1 / math.sqrt(2 * math.pi)


def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule, highest power first."""
    value = fma(coefficients[0], x, coefficients[1])  # so that it has the precision of x throughout
    for i in range(2, len(coefficients)):
        value = fma(value, x, coefficients[i])
    return value


def log(x: float) -> float:
    """The natural logarithm: −∞ at 0, and NaN below it."""
    tiny = x < _SMALLEST_NORMAL
    value = _log(where(tiny, x * 2.0**64, x), _TWICE_ATANH) - where(tiny, 64 * _LN_2, 0.0)
    special = where(x == 0, -math.inf, where(x > 0, math.inf, math.nan))
    return where((x > 0) & (x < math.inf), value, special)


def exp(x: float) -> float:
    """eˣ = 2ᵏ·eʳ, with r near 0. Below e⁻⁷⁰⁸ it is 0, which spares the slow subnormal numbers."""
    bounded = min(max(double(x), -708.0), 710.0)
    k = floor(fma(bounded, 1 / _LN_2, 0.5))
    r = fma(k, -_LN_2_REMAINDER, fma(k, -_LN_2, bounded))
    half_power = as_real(as_bits(k + (INTEGERS + 1022)) << 52)
    return where(x < -708, 0.0, polynomial(_TWICE_EXP, r) * half_power)


def logistic(x: float) -> float:
    """1/(1 + e⁻ˣ)"""
    return 1 / (1 + exp(-x))


def log_gamma(x: float) -> float:
    """ln Γ(x) for x > 0, by Stirling's series; a small x is first raised by 8."""
    product = x
    for i in range(1, 8):
        product = product * (x + i)
    z = where(x < 8, x + 8, x)
    series = (z - 0.5) * log(z) - z + _HALF_LN_2_PI + polynomial(_STIRLING, 1 / (z * z)) / z
    return series - log(where(x < 8, product, 1.0))


def normal_excess(gap: float, sd: float) -> float:
    """E max(0, sd·Z − |gap|) for a standard normal Z, which is sd·(φ(z) − z·P(Z > z))."""
    z = min(abs(gap) / max(sd, 1e-100), 40.0)
    tail = polynomial(_TAIL_ABOVE, z) / polynomial(_TAIL_BELOW, z)
    return sd * exp(-0.5 * z * z) * max(_NORMAL_PEAK - z * tail, 0.0)


def rough_log(x: float) -> float:
    """ln x to ten digits, for finite x ≥ 2⁻¹⁰²²."""
    return _log(x, _ROUGH_TWICE_ATANH)


def single_log(x: float) -> float:
    """ln x for a positive x in single precision."""
    mantissa, exponent = split_exponent(x)
    return _log_of_parts(mantissa, exponent, _SINGLE_TWICE_ATANH)


def _log(x: float, series: tuple[float, ...]) -> float:
    bits = as_bits(x) + (ONE - _ROOT_HALF)
    exponent = as_real((bits >> 52) | as_bits(INTEGERS)) - (INTEGERS + 1023)
    return _log_of_parts(as_real((bits & _MANTISSA) + _ROOT_HALF), exponent, series)


def _log_of_parts(mantissa: float, exponent: float, series: tuple[float, ...]) -> float:
    """With x = m·2ᵉ and m near 1, ln x = e·ln 2 + 2·atanh((m − 1)/(m + 1))."""
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return fma(ratio, polynomial(series, ratio * ratio), exponent * _LN_2)
