"""Parquet files of NumPy columns, which is how stages hand rows to each other."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from glassward.storage.mirror import fetched

Columns = dict[str, NDArray[Any]]


def read_table(path: Path) -> pa.Table:
    with pq.ParquetFile(fetched(path)) as file:
        return file.read()


def write_columns(path: Path, columns: Mapping[str, NDArray[Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(to_table(columns), path, use_dictionary=False, write_statistics=False)


def read_columns(path: Path) -> Columns:
    return to_columns(read_table(path))


def to_table(columns: Mapping[str, NDArray[Any]]) -> pa.Table:
    """A table from columns of equal length. A matrix becomes a column of fixed-size lists."""
    return pa.table({name: _to_arrow(values) for name, values in columns.items()})


def to_columns(table: pa.Table) -> Columns:
    return {name: _to_numpy(table[name].combine_chunks()) for name in table.column_names}


def concatenate(parts: Iterable[Columns]) -> Columns:
    listed = list(parts)
    return {name: np.concatenate([each[name] for each in listed]) for name in listed[0]}


def take(columns: Columns, rows: NDArray[Any]) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def _to_arrow(values: NDArray[Any]) -> pa.Array:
    if values.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), values.shape[1])
    return pa.array(values, pa.string() if values.dtype == object else None)


def _to_numpy(array: pa.Array) -> NDArray[Any]:
    if pa.types.is_fixed_size_list(array.type):
        return array.flatten().to_numpy().reshape(len(array), array.type.list_size)
    return array.to_numpy(zero_copy_only=False)
