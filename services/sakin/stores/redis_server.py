"""The connection to Redis, single or cluster; its memory; and claims on work."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import redis
from redis.exceptions import AuthenticationError, RedisClusterException, RedisError

from sakin.core.errors import SakinError, Unavailable

_CLAIM_SECONDS = 15


class RedisServer:
    def __init__(self, url: str) -> None:
        self._url = url if "://" in url else f"redis://{url}"

    @cached_property
    def client(self) -> Any:
        options: dict[str, Any] = {"socket_timeout": 120, "socket_connect_timeout": 5, "protocol": 2}
        try:
            single: Any = redis.Redis.from_url(self._url, **options)
        except ValueError:
            raise SakinError("SAKIN_REDIS must read like redis://host:6379 or rediss://:password@host:6379") from None
        return (
            redis.RedisCluster.from_url(self._url, **options)
            if single.info("cluster").get("cluster_enabled")
            else single
        )

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except AuthenticationError:
            raise SakinError("Redis refuses the user name or password in SAKIN_REDIS") from None
        except (RedisError, RedisClusterException) as error:
            # A client stays with a demoted primary, and with a cluster's old addresses.
            vars(self).pop("client", None)
            raise Unavailable(f"Redis: {type(error).__name__}: {str(error)[:200]}") from None

    def _memory_of_primaries(self) -> list[dict[str, Any]]:
        with self.reaching():
            if not isinstance(self.client, redis.RedisCluster):
                return [self.client.info("memory")]
            return [self.client.info("memory", target_nodes=node) for node in self.client.get_primaries()]  # type: ignore[no-untyped-call]

    def refuse_eviction(self) -> None:
        for node in self._memory_of_primaries():
            if str(node.get("maxmemory_policy")).startswith("allkeys"):
                raise SakinError(
                    f"Redis would silently lose bands under {node['maxmemory_policy']}; set maxmemory-policy noeviction"
                )

    def memory(self) -> tuple[int, int]:
        """The bytes in use, and those that may be."""
        nodes = self._memory_of_primaries()
        limits = (node.get("maxmemory") or node.get("total_system_memory", 0) for node in nodes)
        return sum(node.get("used_memory", 0) for node in nodes), sum(limits)

    @contextmanager
    def claim(self, work: str) -> Iterator[bool]:
        """Advice only: it may run out, or be lost, while its holder is still at work."""
        key, holder = f"sakin:claim:{work}", uuid.uuid4().hex.encode()
        with self.reaching():
            ours = bool(self.client.set(key, holder, nx=True, ex=_CLAIM_SECONDS))
        try:
            yield ours
        finally:
            with self.reaching():
                if ours and self.client.get(key) == holder:
                    self.client.delete(key)
