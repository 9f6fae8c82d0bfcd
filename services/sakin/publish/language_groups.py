"""Sorts a shard's rows into row groups by language, so that a reader of one language can skip the others."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

_GROUPS_HELD = 8
# Smaller languages share a row group, since each group has a footer of its own.
_SMALLEST_SHARE = 1 / 64


def by_language(tables: Iterable[pa.Table], group_bytes: int) -> Iterator[pa.Table]:
    waiting: dict[str, list[pa.Table]] = defaultdict(list)
    sizes: Counter[str] = Counter()
    for table in tables:
        yield table.slice(0, 0)  # for its schema
        languages = table["language"].fill_null("")
        for language in languages.unique().to_pylist():
            waiting[language].append(rows := table.filter(pc.equal(languages, language)))
            sizes[language] += rows.nbytes
        for language, size in sizes.most_common():
            if size >= group_bytes or sizes.total() > _GROUPS_HELD * group_bytes:
                del sizes[language]
                yield pa.concat_tables(waiting.pop(language))
    small = [language for language in sorted(waiting) if sizes[language] < _SMALLEST_SHARE * group_bytes]
    yield from (pa.concat_tables(waiting[language]) for language in sorted(waiting) if language not in small)
    if small:
        yield pa.concat_tables([rows for language in small for rows in waiting[language]])
