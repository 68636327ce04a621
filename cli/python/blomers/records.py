"""What a scheduler says of jobs and nodes. A value that it does not know is None."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any

Json = dict[str, Any]


def _moment(json: Json, key: str) -> datetime | None:
    return datetime.fromtimestamp(json[key], timezone.utc) if key in json else None


@dataclass(frozen=True)
class ExpectedEnd:
    """One job in ten ends before `optimistic`, and one in ten after `cautious`."""

    expected: datetime
    optimistic: datetime | None
    cautious: datetime | None
    basis: str | None  # "none" while there is only a default guess


@dataclass(frozen=True)
class Job:
    id: int
    name: str
    user: str
    state: str
    tasks: int
    done: int
    ended: datetime | None
    expected_end: ExpectedEnd | None
    json: Json = field(repr=False)

    @property
    def succeeded(self) -> bool:
        return self.state == "done"

    @classmethod
    def from_json(cls, json: Json) -> Job:
        end = None
        if expected := _moment(json, "expected_end"):
            optimistic, cautious = _moment(json, "optimistic_end"), _moment(json, "cautious_end")
            end = ExpectedEnd(expected, optimistic, cautious, json.get("basis"))
        return cls(
            json["id"], json["name"], json["user"], json["state"], json["tasks"], json["done"],
            _moment(json, "ended"), end, json,
        )


@dataclass(frozen=True)
class Node:
    name: str
    status: str
    cores: int | None
    offered_cores: int | None
    offered_memory_bytes: int | None
    json: Json = field(repr=False)

    @classmethod
    def from_json(cls, json: Json) -> Node:
        offered = json.get("offered", {})
        cores = json.get("cpu", {}).get("count")
        return cls(json["name"], json["status"], cores, offered.get("cores"), offered.get("memory_bytes"), json)


@dataclass(frozen=True)
class Forecast:
    """The mean of a series over the horizon, and its 90% interval."""

    mean: float
    low: float
    high: float
