"""Reading Parquet files, whose columns have types already."""

from collections.abc import Iterator
from typing import IO

import pandas as pd
import pyarrow as pa

from fuzzykb.errors import FuzzyKBError, TableError
from fuzzykb.tables.columns import column_name, require_distinct
from fuzzykb.tables.readers.grid import TableSource

PIECE_CELLS = 1_000_000


def read_parquet(stream: IO[bytes], source: TableSource, whole: bool) -> Iterator[pd.DataFrame]:
    import pyarrow.parquet  # slow to import, and other formats don't need it

    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        rows, start = max(1, PIECE_CELLS // max(1, file.metadata.num_columns)), 0
        stored = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        # pandas stores a counting index as its limits alone, and can't restore it for a part of the table.
        counter = next((index for index in stored if isinstance(index, dict) and index.get("name")), None)
        for piece in [file.read()] if whole else file.iter_batches(rows):
            frame = piece.to_pandas()
            if counter:
                numbers = range(counter["start"], counter["stop"], counter["step"])[
                    start : start + len(frame)
                ]
                frame.index, start = pd.Index(numbers, name=counter["name"]), start + len(frame)
            yield _with_names(frame, source)
    except FuzzyKBError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise TableError(f"{source.name} is a damaged or unfinished Parquet file", file=source.name) from None


def _with_names(frame: pd.DataFrame, source: TableSource) -> pd.DataFrame:
    # A named index is usually the patient's number.
    unnamed = all(name is None or name in frame.columns for name in frame.index.names)
    frame = frame.reset_index(drop=unnamed, allow_duplicates=True)
    names = [column_name(column) or f"column{at + 1}" for at, column in enumerate(frame.columns)]
    names = source.given_names(len(names)) if source.options.columns else names
    require_distinct(names, source.name)
    return frame.set_axis(names, axis="columns")
