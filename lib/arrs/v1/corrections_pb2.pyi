from arrs.v1 import journey_pb2 as _journey_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Corrections(_message.Message):
    __slots__ = ("strip", "card", "journey")
    STRIP_FIELD_NUMBER: _ClassVar[int]
    CARD_FIELD_NUMBER: _ClassVar[int]
    JOURNEY_FIELD_NUMBER: _ClassVar[int]
    strip: StripCorrections
    card: CardCorrections
    journey: JourneyCorrections
    def __init__(self, strip: _Optional[_Union[StripCorrections, _Mapping]] = ..., card: _Optional[_Union[CardCorrections, _Mapping]] = ..., journey: _Optional[_Union[JourneyCorrections, _Mapping]] = ...) -> None: ...

class StripCorrections(_message.Message):
    __slots__ = ("type",)
    TYPE_FIELD_NUMBER: _ClassVar[int]
    type: str
    def __init__(self, type: _Optional[str] = ...) -> None: ...

class CardCorrections(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class JourneyCorrections(_message.Message):
    __slots__ = ("pins",)
    PINS_FIELD_NUMBER: _ClassVar[int]
    pins: _containers.RepeatedCompositeFieldContainer[_journey_pb2.Pin]
    def __init__(self, pins: _Optional[_Iterable[_Union[_journey_pb2.Pin, _Mapping]]] = ...) -> None: ...
