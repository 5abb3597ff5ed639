"""The parts of a report, as objects. docs/findings.md describes each kind."""

from dataclasses import dataclass
from typing import Any, Literal

Severity = Literal["error", "warning", "note"]
Access = Literal["read", "write", "atomic"]
Dim3 = tuple[int, int, int]


@dataclass(frozen=True)
class Thread:
    """One thread's part in a finding."""

    block: Dim3
    thread: Dim3
    line: int | None
    access: Access | None


@dataclass(frozen=True)
class Finding:
    """One mistake, however many threads made it. What makes no sense for its kind is None."""

    kind: str
    severity: Severity
    message: str
    hint: str | None
    file: str | None  # Only if the kernel stands in another file than the one that was run.
    line: int | None
    launch: int | None  # An index into Result.launches.
    access: Access | None
    buffer: str | None
    elements: int | None  # How many distinct ones.
    range: tuple[int, int] | None  # The lowest and the highest of them, as flat indices.
    first: Thread | None
    other: Thread | None  # The second party to a race.

    def __str__(self) -> str:
        return f"{f'line {self.line}: ' if self.line else ''}{self.severity}: {self.message} [{self.kind}]"


@dataclass(frozen=True)
class Launch:
    kernel: str
    grid: Dim3
    block: Dim3
    ran: bool
    printf: str


def _thread_of(fields: dict[str, Any]) -> Thread | None:
    if "thread" not in fields:
        return None
    return Thread(tuple(fields["block"]), tuple(fields["thread"]), fields.get("line"), fields.get("access"))


def finding_of(fields: dict[str, Any]) -> Finding:
    optional = ("hint", "file", "line", "launch", "access", "buffer", "elements")
    return Finding(
        kind=fields["kind"],
        severity=fields["severity"],
        message=fields["message"],
        range=tuple(fields["range"]) if "range" in fields else None,
        first=_thread_of(fields | fields.get("first", {})),
        other=_thread_of(fields.get("other", {})),
        **{name: fields.get(name) for name in optional},
    )


def launch_of(fields: dict[str, Any]) -> Launch:
    return Launch(fields["kernel"], tuple(fields["grid"]), tuple(fields["block"]), fields["ran"], fields["printf"])
