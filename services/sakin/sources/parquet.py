"""Reads Parquet files a few rows at a time."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from sakin.sources.records import ReadOptions, Record, UnreadableFile, damaged
from sakin.sources.rows import Row, missing_field, text_fields

_ROWS_AT_ONCE, _BYTES_AT_ONCE = 128, 16 << 20
_BUFFER_BYTES = 1 << 20
_CORRUPT = "is corrupt, or holds an impossible value"


class ParquetRows:
    def __init__(self, file: BinaryIO, options: ReadOptions) -> None:
        self._file, self._options = file, options
        self.progress = 0.0

    def __iter__(self) -> Iterator[Record]:
        try:
            parquet = pq.ParquetFile(self._file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            _unless_damage(error)
            yield damaged(f"offset {self._file.tell()}", "the Parquet footer is cut off or corrupt")
            return
        fields, columns = text_fields(self._options), parquet.schema_arrow.names
        if not {*fields, fields[0].partition(".")[0]} & {*columns}:
            raise UnreadableFile(missing_field(fields[0], columns))
        if (id_field := self._options.id_field) != "id" and not {id_field, id_field.partition(".")[0]} & {*columns}:
            raise UnreadableFile(missing_field(id_field, columns, "--id-field"))
        first_row = 0
        for number in range(parquet.num_row_groups):
            group = parquet.metadata.row_group(number)
            try:
                yield from self._rows(parquet, number, first_row)
            except (pa.ArrowException, OSError, ValueError, OverflowError, MemoryError) as error:
                _unless_damage(error)
                place = f"rows {first_row + 1}-{first_row + group.num_rows}, offset {group.column(0).data_page_offset}"
                fault = "does not fit in memory" if isinstance(error, MemoryError) else _CORRUPT
                yield damaged(place, f"a Parquet row group that {fault}")
            first_row += group.num_rows

    def _rows(self, parquet: pq.ParquetFile, group: int, number: int) -> Iterator[Row]:
        total, about = parquet.metadata.num_rows, parquet.metadata.row_group(group)
        at_once = min(_ROWS_AT_ONCE, 1 + _BYTES_AT_ONCE * about.num_rows // max(about.total_byte_size, 1))
        for batch in parquet.iter_batches(at_once, [group], use_threads=False):
            for index, field in enumerate(batch.schema):
                if pa.types.is_timestamp(field.type) and field.type.unit == "ns":  # finer than Python's datetime
                    coarse = batch[index].cast(pa.timestamp("us", field.type.tz), safe=False)
                    batch = batch.set_column(index, field.name, coarse)
            for fields in batch.to_pylist():
                number += 1
                self.progress = number / total
                yield Row(number, fields, _size(fields))


def _size(value: Any) -> int:
    if isinstance(value, dict | list):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str | bytes) else 0


def _unless_damage(error: Exception) -> None:
    """Arrow reports corrupt data as a bare OSError; any other one is a failure to read, and worth another try."""
    if isinstance(error, OSError) and (error.errno or type(error) is not OSError):
        raise error
