"""The messages between incisor and a shim: one JSON document a line.

A test holds these keys to the Rust types of the same names, which say what each one means.
"""

from typing import TypedDict


class Outline(TypedDict, total=False):
    suites: list[str]
    serial: bool
    shared: bool
    incomplete: str
    warmsUp: bool


class Trial(TypedDict):
    suite: str
    tests: list[int] | None
    mutant: int | None
    record: bool
    trace: bool
    bail: bool
    fresh: bool
    watch: bool
    warm: bool
    hitLimit: int | None
    lapLimit: int | None
    patience: int | None
    timeLimit: dict[str, int]


class Failure(TypedDict):
    file: str
    name: str
    message: str


class TestRun(TypedDict):
    file: str
    name: str
    ms: float
    passed: bool
    covers: list[int]
    uninfected: list[int]


class Sighting(TypedDict, total=False):
    switch: int
    differed: bool
    level: int
    test: int | None
    original: str | None
    mutated: str | None
    operands: list[list[str | None]]


class LoopState(TypedDict):
    file: str
    at: int
    values: dict[str, str]


class Watch(TypedDict):
    changes: list[tuple[int, str | None]]
    reaching: list[int]
    early: list[int]
    cold: bool


class WarmRun(TypedDict):
    ran: int
    leftTraces: bool


class Result(TypedDict, total=False):
    passed: int | None
    failures: list[Failure]
    reached: bool
    runaway: bool
    crash: str
    hits: int
    busy: list[tuple[int, int]]
    ran: list[int]
    loops: list[LoopState]
    slowPath: str
    fresh: bool
    dirty: bool
    contained: bool
    watch: Watch
    warm: WarmRun
    tests: list[TestRun]
    covers: list[int]
    sightings: list[Sighting]
    readsSource: bool
    modules: list[str]
    escaped: list[str]
