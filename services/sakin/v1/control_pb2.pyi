from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ACTION_UNSPECIFIED: _ClassVar[Action]
    ACTION_PAUSE: _ClassVar[Action]
    ACTION_RESUME: _ClassVar[Action]
    ACTION_CANCEL: _ClassVar[Action]
    ACTION_RETRY: _ClassVar[Action]
    ACTION_RELEASE: _ClassVar[Action]
ACTION_UNSPECIFIED: Action
ACTION_PAUSE: Action
ACTION_RESUME: Action
ACTION_CANCEL: Action
ACTION_RETRY: Action
ACTION_RELEASE: Action

class SubmitRequest(_message.Message):
    __slots__ = ("inputs", "snapshot", "recipe", "overrides", "only", "format", "text_field", "id_field")
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    RECIPE_FIELD_NUMBER: _ClassVar[int]
    OVERRIDES_FIELD_NUMBER: _ClassVar[int]
    ONLY_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_FIELD_NUMBER: _ClassVar[int]
    inputs: _containers.RepeatedScalarFieldContainer[str]
    snapshot: str
    recipe: str
    overrides: _containers.RepeatedScalarFieldContainer[str]
    only: _containers.RepeatedScalarFieldContainer[str]
    format: str
    text_field: str
    id_field: str
    def __init__(self, inputs: _Optional[_Iterable[str]] = ..., snapshot: _Optional[str] = ..., recipe: _Optional[str] = ..., overrides: _Optional[_Iterable[str]] = ..., only: _Optional[_Iterable[str]] = ..., format: _Optional[str] = ..., text_field: _Optional[str] = ..., id_field: _Optional[str] = ...) -> None: ...

class SubmitResponse(_message.Message):
    __slots__ = ("status", "files_added", "notices")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    FILES_ADDED_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    status: SnapshotStatus
    files_added: int
    notices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, status: _Optional[_Union[SnapshotStatus, _Mapping]] = ..., files_added: _Optional[int] = ..., notices: _Optional[_Iterable[str]] = ...) -> None: ...

class StatusRequest(_message.Message):
    __slots__ = ("snapshot",)
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    snapshot: str
    def __init__(self, snapshot: _Optional[str] = ...) -> None: ...

class StatusResponse(_message.Message):
    __slots__ = ("snapshots",)
    SNAPSHOTS_FIELD_NUMBER: _ClassVar[int]
    snapshots: _containers.RepeatedCompositeFieldContainer[SnapshotStatus]
    def __init__(self, snapshots: _Optional[_Iterable[_Union[SnapshotStatus, _Mapping]]] = ...) -> None: ...

class ChangeRequest(_message.Message):
    __slots__ = ("snapshot", "action")
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    snapshot: str
    action: Action
    def __init__(self, snapshot: _Optional[str] = ..., action: _Optional[_Union[Action, str]] = ...) -> None: ...

class ChangeResponse(_message.Message):
    __slots__ = ("status", "files_added")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    FILES_ADDED_FIELD_NUMBER: _ClassVar[int]
    status: SnapshotStatus
    files_added: int
    def __init__(self, status: _Optional[_Union[SnapshotStatus, _Mapping]] = ..., files_added: _Optional[int] = ...) -> None: ...

class SnapshotStatus(_message.Message):
    __slots__ = ("name", "state", "location", "sources", "sources_done", "records_read", "records_kept", "done", "seconds_left", "problem_count", "problems", "funnel_json", "unserved")
    NAME_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    SOURCES_DONE_FIELD_NUMBER: _ClassVar[int]
    RECORDS_READ_FIELD_NUMBER: _ClassVar[int]
    RECORDS_KEPT_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    SECONDS_LEFT_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_COUNT_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    FUNNEL_JSON_FIELD_NUMBER: _ClassVar[int]
    UNSERVED_FIELD_NUMBER: _ClassVar[int]
    name: str
    state: str
    location: str
    sources: int
    sources_done: int
    records_read: int
    records_kept: int
    done: float
    seconds_left: float
    problem_count: int
    problems: _containers.RepeatedScalarFieldContainer[str]
    funnel_json: str
    unserved: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., state: _Optional[str] = ..., location: _Optional[str] = ..., sources: _Optional[int] = ..., sources_done: _Optional[int] = ..., records_read: _Optional[int] = ..., records_kept: _Optional[int] = ..., done: _Optional[float] = ..., seconds_left: _Optional[float] = ..., problem_count: _Optional[int] = ..., problems: _Optional[_Iterable[str]] = ..., funnel_json: _Optional[str] = ..., unserved: _Optional[_Iterable[str]] = ...) -> None: ...
