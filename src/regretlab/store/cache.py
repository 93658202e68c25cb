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
_SEAL_BYTES, _LARGE_BYTES = 4, 2**16


def save(path: str, arrays: Arrays, context: str) -> None:
    """As one record, which reads several times as fast as an archive, and then the seal."""
    fields = [(name, array.dtype, array.shape) for name, array in arrays.items()]
    record, header = np.zeros((), np.dtype(fields, align=True)), BytesIO()
    for name, array in arrays.items():
        record[name] = array
    npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(record))
    parts = header.getbuffer(), np.frombuffer(record, np.uint8).data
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
    """The large arrays are read-only views, and any of them keeps the whole file in memory."""
    if not (stored := intact_bytes(path, context)):
        return None
    npy.read_magic(header := BytesIO(stored))
    *_, fields = npy.read_array_header_1_0(header)
    record = np.frombuffer(stored, fields, 1, header.tell()).reshape(())
    views = {name: record[name] for name in fields.names or ()}
    return {name: v if v.nbytes > _LARGE_BYTES else v.copy() for name, v in views.items()}


def _seal(context: str, *content: memoryview) -> bytes:
    """A CRC finds accidents several times as fast as a hash, and neither would stop a forger."""
    checksum = zlib.crc32(context.encode())
    for part in content:
        checksum = zlib.crc32(part, checksum)
    return checksum.to_bytes(_SEAL_BYTES)
