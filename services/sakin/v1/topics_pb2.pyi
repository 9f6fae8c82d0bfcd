from sakin.v1 import document_pb2 as _document_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Envelope(_message.Message):
    __slots__ = ("snapshot", "token", "recipe_hash", "source", "part", "batch", "body", "body_key", "refusals", "first_refused_at")
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    RECIPE_HASH_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    BODY_FIELD_NUMBER: _ClassVar[int]
    BODY_KEY_FIELD_NUMBER: _ClassVar[int]
    REFUSALS_FIELD_NUMBER: _ClassVar[int]
    FIRST_REFUSED_AT_FIELD_NUMBER: _ClassVar[int]
    snapshot: str
    token: str
    recipe_hash: str
    source: int
    part: int
    batch: int
    body: bytes
    body_key: str
    refusals: int
    first_refused_at: float
    def __init__(self, snapshot: _Optional[str] = ..., token: _Optional[str] = ..., recipe_hash: _Optional[str] = ..., source: _Optional[int] = ..., part: _Optional[int] = ..., batch: _Optional[int] = ..., body: _Optional[bytes] = ..., body_key: _Optional[str] = ..., refusals: _Optional[int] = ..., first_refused_at: _Optional[float] = ...) -> None: ...

class Batch(_message.Message):
    __slots__ = ("summary_json", "documents", "dropped")
    SUMMARY_JSON_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    DROPPED_FIELD_NUMBER: _ClassVar[int]
    summary_json: str
    documents: _containers.RepeatedCompositeFieldContainer[_document_pb2.Document]
    dropped: _containers.RepeatedCompositeFieldContainer[_document_pb2.Verdict]
    def __init__(self, summary_json: _Optional[str] = ..., documents: _Optional[_Iterable[_Union[_document_pb2.Document, _Mapping]]] = ..., dropped: _Optional[_Iterable[_Union[_document_pb2.Verdict, _Mapping]]] = ...) -> None: ...
