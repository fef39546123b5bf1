"""What workers say of themselves. It is kept in Redis, and lapses when they fall silent."""

import socket
import zlib
from typing import Literal

import msgspec
from django.conf import settings

from portal.queue import HEARTBEAT_LIFE, Queue, mark_served, redis

State = Literal["idle", "busy", "on call"]  # one on call is started when there is work for it


class Heartbeat(msgspec.Struct):
    name: str
    queue: Queue
    device: str
    state: State
    host: str = msgspec.field(default_factory=socket.gethostname)
    annotated: int = 0  # documents, since it started
    problem: str = ""  # what keeps it from working


def record(beat: Heartbeat) -> None:
    redis().set(_key(beat), msgspec.json.encode(beat), ex=HEARTBEAT_LIFE)
    mark_served(beat.queue)


def erase(beat: Heartbeat) -> None:
    redis().delete(_key(beat))


def _key(beat: Heartbeat) -> str:
    # One host may run the workers of several homes.
    return f"nomena:worker:{beat.name}@{beat.host}:{zlib.crc32(bytes(settings.HOME.path))}"


def heard() -> list[Heartbeat]:
    texts = redis().mget(set(redis().scan_iter("nomena:worker:*", count=1000)))
    beats = [msgspec.json.decode(text, type=Heartbeat) for text in texts if text]
    return sorted(beats, key=lambda b: (b.host, list(Queue).index(b.queue), len(b.name), b.name))
