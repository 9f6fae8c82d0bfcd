"""The band index in Redis, single or cluster.

A band's top bits choose one of a fixed number of partitions, each under its own hash tag. Within a partition, bands are
fields of small hashes, which Redis packs tightly only up to 128 fields, so the number of hashes grows with the bands
(linear hashing). A partition records the parts that it has taken in the same script as their bands.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import redis

from sakin.core.errors import SakinError
from sakin.stores.band_index import NOBODY, Bands, Positions, lowest_by_band
from sakin.stores.redis_server import RedisServer

T = TypeVar("T")

_PARTITION_BITS = 4
_PARTITIONS = 1 << _PARTITION_BITS
_FIELD_BYTES = 7

# KEYS[1] is the partition's summary; the other keys share its hash tag.
_ADDRESSING = """
local summary, fields = KEYS[1], ARGV[1]
local buckets = tonumber(redis.call('HGET', summary, 'buckets') or 1)
local half = 1
while half * 2 <= buckets do half = half * 2 end
local function bucket_of(field)
  local a, b, c, d = string.byte(field, 1, 4)
  local bucket = (a + b * 256 + c * 65536 + d * 16777216) % (2 * half)
  return bucket < buckets and bucket or bucket - half
end
-- A position is three bytes of source and as few of record as it takes. Lua's numbers hold 900,000 sources exactly.
local function pack(position)
  local record = position % 1e10
  local form = record < 65536 and '<I3I2' or record < 16777216 and '<I3I3' or '<I3I5'
  return struct.pack(form, (position - record) / 1e10, record)
end
local function position_of(packed)
  local source, record = struct.unpack('<I3I' .. (#packed - 3), packed)
  return source * 1e10 + record
end
local function key(bucket) return summary .. string.format(':%d', bucket) end
"""
_OFFER = (
    _ADDRESSING
    + """
if redis.call('SISMEMBER', summary .. ':parts', ARGV[3]) == 1 then return 0 end
local bands = tonumber(redis.call('HGET', summary, 'bands') or 0)
local function split()
  local old, moved, names = key(buckets - half), {}, {}
  local entries = redis.call('HGETALL', old)
  buckets = buckets + 1
  for i = 1, #entries, 2 do
    if bucket_of(entries[i]) == buckets - 1 then
      names[#names + 1] = entries[i]
      moved[#moved + 1] = entries[i]
      moved[#moved + 1] = entries[i + 1]
    end
  end
  if #names > 0 then
    redis.call('HSET', key(buckets - 1), unpack(moved))
    redis.call('HDEL', old, unpack(names))
  end
  if buckets == 2 * half then half = buckets end
end
local at = 1
for digits in string.gmatch(ARGV[2], '%d+') do
  local position = tonumber(digits)
  local field = string.sub(fields, at, at + 6)
  local name = key(bucket_of(field))
  at = at + 7
  if redis.call('HSETNX', name, field, pack(position)) == 1 then
    bands = bands + 1
    -- A bucket that waits for its split holds twice the mean, which must stay well under 128.
    if bands > 44 * buckets then split() end
  elseif position_of(redis.call('HGET', name, field)) > position then
    redis.call('HSET', name, field, pack(position))
  end
end
redis.call('HSET', summary, 'buckets', buckets, 'bands', bands)
return redis.call('SADD', summary .. ':parts', ARGV[3])
"""
)
_LOOK_UP = (
    _ADDRESSING
    + """
if redis.call('SCARD', summary .. ':parts') < tonumber(ARGV[2]) then return false end
local found = {}
for at = 1, #fields, 7 do
  local field = string.sub(fields, at, at + 6)
  local packed = redis.call('HGET', key(bucket_of(field)), field)
  found[#found + 1] = string.format('%d', packed and position_of(packed) or -1)
end
return table.concat(found, ' ')
"""
)
# From the last bucket down, so that an interrupted release leaves a partition that is merely behind.
_RELEASE = (
    _ADDRESSING
    + """
redis.call('UNLINK', summary .. ':parts')
local left = math.max(buckets - 10000, 0)
for bucket = left, buckets - 1 do redis.call('UNLINK', key(bucket)) end
if left > 0 then redis.call('HSET', summary, 'buckets', left) else redis.call('UNLINK', summary) end
return left
"""
)


class IndexBehind(SakinError):
    """A partition has fewer parts than it was given: Redis was flushed or rolled back."""


class RedisIndex:
    def __init__(self, server: RedisServer, scope: str, parts_expected: int = 0) -> None:
        """`holders` raises IndexBehind rather than answer from fewer than `parts_expected` parts."""
        self._server, self._parts_expected = server, parts_expected
        self._summaries = [f"sakin:{{{scope[:12]}{partition:x}}}" for partition in range(_PARTITIONS)]

    def _in_each_partition(self, work: Callable[[Any, int], T]) -> list[T]:
        with self._server.reaching():
            client = self._server.client
            with ThreadPoolExecutor(_PARTITIONS if isinstance(client, redis.RedisCluster) else 1) as threads:
                return list(threads.map(lambda partition: work(client, partition), range(_PARTITIONS)))

    def _keys(self, partition: int) -> tuple[int, str, str]:
        """The second never exists, so a cluster refuses the script while only some of the buckets have been moved."""
        return 2, self._summaries[partition], f"{self._summaries[partition]}:never"

    def offer(self, part: str, bands: Bands, positions: Positions) -> None:
        distinct, lowest = lowest_by_band(bands.ravel(), np.repeat(positions, bands.shape[1]))

        def offer(client: Any, partition: int) -> None:
            own = _partition_of(distinct) == partition
            numbers = " ".join(map(str, lowest[own].tolist()))
            client.eval(_OFFER, *self._keys(partition), _fields(distinct[own]), numbers, part)

        self._in_each_partition(offer)

    def holders(self, bands: Bands) -> Positions:
        wanted, holders = bands.ravel(), np.empty(bands.size, np.int64)

        def look_up(client: Any, partition: int) -> None:
            own = _partition_of(wanted) == partition
            found = client.eval(_LOOK_UP, *self._keys(partition), _fields(wanted[own]), self._parts_expected)
            if found is None:
                raise IndexBehind("Redis has lost bands")
            holders[own] = list(map(int, found.split()))

        self._in_each_partition(look_up)
        return np.where(holders < 0, NOBODY, holders).reshape(bands.shape)

    def parts(self) -> set[str]:
        held = self._in_each_partition(lambda client, partition: client.smembers(f"{self._summaries[partition]}:parts"))
        return {part.decode() for part in set.intersection(*map(set, held))}

    def size(self) -> int:
        return sum(self._in_each_partition(lambda client, at: int(client.hget(self._summaries[at], "bands") or 0)))

    def release(self) -> None:
        def release(client: Any, partition: int) -> None:
            while client.eval(_RELEASE, *self._keys(partition)):
                pass

        self._in_each_partition(release)


def _partition_of(bands: Bands) -> Bands:
    return bands >> np.uint64(64 - _PARTITION_BITS)


def _fields(bands: Bands) -> bytes:
    """With the partition, 60 of a band's 64 bits."""
    return bands.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :_FIELD_BYTES].tobytes()
