"""CSV files that are safe to open in a spreadsheet."""

from codecs import BOM_UTF8
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from regretlab.files import replacing


def write_csv(table: pd.DataFrame, path: str | Path) -> None:
    """The byte-order mark tells Excel that this is UTF-8; an apostrophe, that a value is text."""
    inert = {
        name: table[name].str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
        for name in table.select_dtypes("str")
    }
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(BOM_UTF8)
        pyarrow.csv.write_csv(
            pa.Table.from_pandas(table.assign(**inert), preserve_index=False), file
        )
