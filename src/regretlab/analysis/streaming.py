"""Writes a Parquet table a few rows at a time, so that its size costs no memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from regretlab.analysis.columns import Columns
from regretlab.files import replacing

_ROWS_IN_A_GROUP, _MOST_VALUES_IN_A_GROUP = 2**16, 2**23


class Stream:
    """The first rows, even if there are none, set the types. A single value fills its column."""

    def __init__(self, file: Path) -> None:
        self._file, self._waiting_rows = file, 0
        self._waiting: list[Any] = []
        self._writer: Any = None

    def add(self, columns: Columns) -> None:
        if self._writer is None:
            self._open(pd.DataFrame(columns).head(0))
        rows = next(len(column) for column in columns.values() if not _is_single(column))
        arrays = [
            pa.repeat(pa.scalar(column, kind), rows)
            if _is_single(column)
            else pa.array(column, kind, from_pandas=True)
            for column, kind in zip(columns.values(), self._types, strict=True)
        ]
        self._waiting.append(pa.RecordBatch.from_arrays(arrays, schema=self._writer.schema))
        self._waiting_rows += rows
        if self._waiting_rows >= min(_ROWS_IN_A_GROUP, _MOST_VALUES_IN_A_GROUP // len(arrays)):
            self.flush()

    def flush(self) -> None:
        if self._waiting_rows:
            self._writer.write_table(pa.Table.from_batches(self._waiting).combine_chunks())
        self._waiting, self._waiting_rows = [], 0

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()

    def _open(self, empty: pd.DataFrame) -> None:
        empty = empty.astype({name: "str" for name in empty if empty[name].dtype == object})
        schema = pa.Schema.from_pandas(empty, preserve_index=False)
        self._types = schema.types
        repetitive = [field.name for field in schema if not pa.types.is_floating(field.type)]
        self._writer = pq.ParquetWriter(self._file, schema, use_dictionary=repetitive)


@contextmanager
def streaming(path: Path) -> Iterator[Stream]:
    with replacing(path) as draft:
        stream = Stream(draft)
        try:
            yield stream
            stream.flush()
        finally:
            stream.close()


def _is_single(column: Any) -> bool:
    return isinstance(column, str | int)
