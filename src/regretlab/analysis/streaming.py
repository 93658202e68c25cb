"""Writes a Parquet table a few rows at a time, so that its size costs no memory."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from regretlab.analysis.columns import Columns
from regretlab.support.files import replacing

_ROWS_IN_A_GROUP, _MOST_VALUES_AT_ONCE = 2**16, 2**23
_MOST_CHUNKS = 4  # of a column; more parts are so short that it is cheaper to join them
_POOL = pa.system_memory_pool()  # Arrow's own keeps much of what is freed
_MOST_DICTIONARY_BYTES = 2**16  # a column with more distinct values than fit goes on without one
_LABELS = "problem", "policy", "seed"  # their statistics let a reader skip groups of rows


class Stream:
    """The first rows, even if there are none, set the types. A single value fills its column.

    Arrow frees the GIL, so a thread encodes each group of rows while the next is gathered.
    """

    def __init__(self, file: Path) -> None:
        self._file, self._waiting_rows = file, 0
        self._waiting: list[tuple[int, Columns]] = []
        self._writer: Any = None
        self._thread = ThreadPoolExecutor(1)
        self._writing: deque[Future[None]] = deque()

    def add(self, columns: Columns) -> None:
        if self._writer is None:
            self._open(columns)
        rows = next(len(column) for column in columns.values() if not _is_single(column))
        if rows:
            self._waiting.append((rows, columns))
        self._waiting_rows += rows
        most_rows = _MOST_VALUES_AT_ONCE // len(columns)
        if self._waiting_rows >= min(_ROWS_IN_A_GROUP, most_rows):
            self.flush(most_rows // self._waiting_rows)

    def flush(self, unwritten: int = 0) -> None:
        """Returns when at most so many groups are still to be written."""
        if self._waiting_rows:
            self._writing.append(self._thread.submit(self._write, self._waiting))
        self._waiting, self._waiting_rows = [], 0
        while len(self._writing) > unwritten:
            self._writing.popleft().result()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        if self._writer is not None:
            self._writer.close()

    def _write(self, group: list[tuple[int, Columns]]) -> None:
        schema, (rows, parts) = self._writer.schema, zip(*group, strict=True)
        arrays = [_joined([p[each.name] for p in parts], each.type, rows) for each in schema]
        self._writer.write_table(pa.Table.from_arrays(arrays, schema=schema))

    def _open(self, columns: Columns) -> None:
        empty = pd.DataFrame({k: v if _is_single(v) else v[:0] for k, v in columns.items()})
        empty = empty.astype({name: "str" for name in empty if empty[name].dtype == object})
        schema = pa.Schema.from_pandas(empty, preserve_index=False)
        floats = {field.name for field in schema if pa.types.is_floating(field.type)}
        varied = {"run", *(name for name in floats if not _repeats(columns[name]))}
        self._writer = pq.ParquetWriter(
            self._file,
            schema,
            use_dictionary=[name for name in schema.names if name not in varied],
            column_encoding={"run": "DELTA_BINARY_PACKED"},
            dictionary_pagesize_limit=_MOST_DICTIONARY_BYTES,
            write_statistics=[*_LABELS],
            memory_pool=_POOL,
        )


@contextmanager
def streaming(path: Path) -> Iterator[Stream]:
    with replacing(path) as draft:
        stream = Stream(draft)
        try:
            yield stream
            stream.flush()
        finally:
            stream.close()


def _joined(parts: list[Any], kind: Any, rows: tuple[int, ...]) -> Any:
    """`rows` has the length of each part."""
    if _is_single(parts[0]):
        runs = pa.RunEndEncodedArray.from_arrays(np.cumsum(rows), pa.array(parts, kind))
        return pc.run_end_decode(runs, memory_pool=_POOL)
    if isinstance(parts[0], pd.api.extensions.ExtensionArray):
        return pa.concat_arrays([pa.array(part) for part in parts])
    chunks = parts if len(parts) <= _MOST_CHUNKS else [np.concatenate(parts)]
    # Arrow's own search for NaN, which it is to store as null, is slow where there is none.
    return pa.chunked_array([pa.array(c, kind, from_pandas=pd.isna(c).any()) for c in chunks])


def _repeats(values: Any) -> bool:
    """Whether a dictionary pays, as it does for sums of rewards that are 0 or 1."""
    return 2 * len(np.unique(values)) < len(values)


def _is_single(column: Any) -> bool:
    return isinstance(column, str | int)
