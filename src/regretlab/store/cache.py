"""Cached files that vouch for themselves: one that is damaged or misplaced counts as missing."""

import zlib
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from regretlab.support.files import replacing

Arrays = dict[str, NDArray[Any]]
_SEAL_BYTES = 4


def save(path: str, arrays: Arrays, context: str) -> None:
    """As one record, which reads several times as fast as an archive, and then the seal."""
    fields = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    header = BytesIO()
    npy.write_array_header_1_0(header, {"descr": fields, "fortran_order": False, "shape": ()})
    parts = header.getbuffer(), *(array.ravel().data for array in arrays.values())
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines([*parts, _seal(path + context, *parts)])


def intact_bytes(path: str, context: str) -> bytes | None:
    try:
        stored = Path(path).read_bytes()
    except OSError:
        return None
    content = memoryview(stored)[:-_SEAL_BYTES]
    return stored if stored[-_SEAL_BYTES:] == _seal(path + context, content) else None


def load(path: str, context: str) -> Arrays | None:
    if not (stored := intact_bytes(path, context)):
        return None
    npy.read_magic(header := BytesIO(stored))
    *_, fields = npy.read_array_header_1_0(header)
    record = np.frombuffer(stored, fields, 1, header.tell()).reshape(())
    return {name: record[name].copy() for name in fields.names or ()}  # views would keep all alive


def _seal(context: str, *content: memoryview) -> bytes:
    """A CRC finds accidents several times as fast as a hash, and neither would stop a forger."""
    checksum = zlib.crc32(context.encode())
    for part in content:
        checksum = zlib.crc32(part, checksum)
    return checksum.to_bytes(_SEAL_BYTES)
