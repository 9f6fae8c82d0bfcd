"""The mesh's settings. Each field is read from the variable SAKIN_<NAME>."""

import os
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError

from sakin.core.errors import SakinError
from sakin.core.stage import ONE_OR_MANY

INGEST, PUBLISH, CONTROL = "ingest", "publish", "control"
CONTROL_PORT = 7700


def _from_yaml(value: Any) -> Any:
    try:
        return yaml.safe_load(value) if isinstance(value, str) else value
    except yaml.YAMLError:
        raise ValueError("not valid YAML") from None


def _split(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


Commas = Annotated[list[str], BeforeValidator(_split)]
Positive = Annotated[int, Field(ge=1)]
Seconds = Annotated[float, Field(gt=0)]


class Watch(BaseModel):
    """A prefix whose new files go into a snapshot."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    prefix: str
    snapshot: str
    recipe: str = ""
    set: dict[str, Any] = {}
    text_field: str = "text"
    id_field: str = "id"


class MeshSettings(BaseModel):
    model_config = ConfigDict(frozen=True)

    kafka: Commas = []
    redis: SecretStr = SecretStr("")
    store: str = ""
    private: str = ""

    recipe: str = "web"
    set: Annotated[dict[str, Any], BeforeValidator(_from_yaml)] = {}
    groups: Commas = ["ingest+url"]

    host: str = "127.0.0.1"
    port: int | None = None
    metrics_port: int | None = None
    control: str = f"127.0.0.1:{CONTROL_PORT}"
    token: SecretStr = SecretStr("")
    tls_cert: str = ""
    tls_key: str = ""
    tls_ca: str = ""
    allow: Commas = []

    topic_prefix: str = "sakin"
    partitions: Positive = 12
    retention_hours: Positive = 168
    max_lag: Positive = 500
    kafka_tls: bool = False
    kafka_ca: str = ""
    kafka_sasl_mechanism: str = "SCRAM-SHA-512"
    kafka_username: str = ""
    kafka_password: SecretStr = SecretStr("")
    session_seconds: Annotated[int, Field(ge=6)] = 20

    source_window: Positive = 256
    source_attempts: Positive = 3
    refusal_seconds: Positive = 900
    settle_seconds: Seconds = 60
    watch: Annotated[list[Watch], ONE_OR_MANY, BeforeValidator(_from_yaml)] = []
    watch_seconds: Seconds = 2
    follow_from: Annotated[str, Field(pattern=r"^(CC-MAIN-\d{4}-\d\d)?$")] = ""
    follow_seconds: Seconds = 3600
    collinfo: str = "https://index.commoncrawl.org/collinfo.json"

    @classmethod
    def from_environment(cls, **given: Any) -> Self:
        values = {name: value for name in cls.model_fields if (value := os.environ.get(f"SAKIN_{name.upper()}"))}
        try:
            return cls.model_validate(values | {name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name, *place = first["loc"]
            raise SakinError(f"{' '.join([f'SAKIN_{str(name).upper()}', *map(str, place)])}: {first['msg']}") from None

    def require_servers(self) -> None:
        given = {"SAKIN_KAFKA": self.kafka, "SAKIN_REDIS": self.redis.get_secret_value(), "SAKIN_STORE": self.store}
        if missing := [name for name, value in given.items() if not value]:
            example = "SAKIN_KAFKA=host:9092 SAKIN_REDIS=redis://host:6379 SAKIN_STORE=s3://bucket/out"
            raise SakinError(f"{' and '.join(missing)} must be set, as in: {example}")

    @property
    def private_root(self) -> str:
        """Beside the store, so that sharing the store shares no raw text."""
        store = self.store.rstrip("/")
        is_whole_bucket = store.startswith("s3://") and store.count("/") == 2
        return self.private or (f"{store}/.private" if is_whole_bucket else f"{store}.private")

    def hosted_by(self, service: str) -> list[str]:
        """A service's name is `a+b`, or the first name of one of the groups."""
        group = next((group for group in self.groups if group.partition("+")[0] == service), service)
        return group.split("+")
