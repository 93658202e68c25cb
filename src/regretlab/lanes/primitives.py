"""The operations that all simulation code is built from, as they act on a single run.

Compiled, each acts on every run of a block at once and gives each the same bits as it does here.
"""

import math
import os
import zlib
from fractions import Fraction
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

# Runs in a block. It is the same on every CPU, so that sums over runs are taken in the same order.
WIDTH = int(os.environ.get("REGRETLAB_WIDTH", "16"))

Bits = np.uint64
Reals = NDArray[np.float64]
_SPLIT = 2.0**27 + 1  # Veltkamp's
ROOT_HALF_BITS = 0x3F3504F3  # √½ in single precision


def where(condition: bool, yes: float, no: float) -> float:
    """The `if` of per-run values. Both sides are always evaluated."""
    return np.float64(yes if condition else no)


def some(condition: bool) -> bool:
    """Whether any run of the block meets the condition; use it only to skip needless work."""
    return bool(condition)


def sqrt(x: float) -> float:
    return np.sqrt(x) if isinstance(x, np.float32) else np.float64(np.sqrt(x))


def floor(x: float) -> float:
    return np.float64(np.floor(x))


def whole(x: float) -> float:
    """A whole number as an int, where runs are played one at a time."""
    return int(x)


def fma(x: float, y: float, z: float) -> float:
    """x·y + z, rounded once."""
    kind = np.float32 if np.float32 in map(type, (x, y, z)) else np.float64
    x, y, z = (float(kind(each)) for each in (x, y, z))
    if not math.isfinite(x * y + z):
        return cast(float, kind(x * y + z))
    if kind is np.float64 and (1e-140 < abs(x) < 1e140) and (1e-140 < abs(y) < 1e140):
        # Halves of 26 bits multiply exactly, and fsum rounds once.
        x_high, y_high = (_SPLIT * each - (_SPLIT * each - each) for each in (x, y))
        x_low, y_low = x - x_high, y - y_high
        products = x_high * y_high, x_high * y_low, x_low * y_high, x_low * y_low
        return np.float64(math.fsum((*products, z)))
    exact = Fraction(x) * Fraction(y) + Fraction(z)
    nearest = float(exact)
    if kind is np.float32 and nearest != exact and not as_bits(nearest) & 1:
        # An odd last bit keeps the second rounding from seeing a tie where there is none.
        nearest = math.nextafter(nearest, math.inf if exact > nearest else -math.inf)
    return cast(float, kind(nearest))


def single(x: float) -> float:
    """In single precision, which is twice as fast. It lasts until it meets a per-run double."""
    return cast(float, np.float32(x))


def double(x: float) -> float:
    return np.float64(x)


def like(model: float, x: float) -> float:
    """x in the precision of the model."""
    return single(x) if isinstance(model, np.float32) else double(x)


def low_word(bits: Bits) -> float:
    """The lowest 32 bits as a signed whole number, in single precision."""
    return single(int(bits.astype(np.int32)))


def split_exponent(x: float) -> tuple[float, float]:
    """In single precision, the m near 1 and the whole e for which x = m·2ᵉ; x must be positive."""
    bits = int(np.float32(x).view(np.int32))
    exponent = (bits - ROOT_HALF_BITS) >> 23
    return cast(float, np.int32(bits - (exponent << 23)).view(np.float32)), single(exponent)


def as_bits(x: float) -> Bits:
    return np.float64(x).view(np.uint64)


def as_real(bits: Bits) -> float:
    return bits.view(np.float64)


def checksum(name: str) -> Bits:
    return Bits(zlib.crc32(name.encode()))


def lane_number() -> float:
    """A run's place within its block."""
    return 0.0


def block_sum(x: float) -> float:
    """The sum over the block's runs, in a fixed order."""
    return x


def put(x: float, into: NDArray[Any], row: int, column: int) -> None:
    """Store the block's runs side by side, from this column on."""
    into[row, column] = x


def get(source: Reals, row: int, column: int) -> float:
    """The reverse of `put`."""
    return np.float64(source[row, column])


def copy_bytes(source: NDArray[Any], start: int, target: NDArray[Any], to: int, count: int) -> None:
    """Between flat arrays of bytes. A loop in its place would take far longer to compile."""
    target[to : to + count] = source[start : start + count]


def lane(x: float, number: int) -> float:
    """One run's value, as a plain number."""
    return x
