"""What the server, its fork points and their trials tell one another."""

from dataclasses import dataclass, field
from enum import IntEnum

from .protocol import Result


class Stage(IntEnum):
    """How far a process has got. A fork point stays at one stage, and forks trials from there."""

    BARE = 0
    """Before the runner is imported."""
    IMPORTED = 1
    """Before it reads its configuration, which may name a plugin or warning of the project."""
    CONFIGURED = 2
    """With the runner and its plugins, before the project is imported."""
    PRELOADED = 3
    """Before the project is imported, with the libraries that the tests are known to import."""
    COLLECTED = 4
    """With all tests collected, and Django's databases migrated."""
    PREPARED = 5
    """The same, with the first test's session fixtures set up."""
    WARM = 6
    """As the latest of those two, and running its orders itself."""
    ADVANCED = 7
    """As the latest of those two, and with the first tests run in their normal order."""


@dataclass
class Open:
    """Go on to a later stage, and become the fork point there."""

    stage: Stage
    preload: list[str] = field(default_factory=list)
    tests: int = 0
    """How many are to have run by then."""


@dataclass
class Readiness:
    """What a new fork point says of itself."""

    forkable: bool
    asked: set[int]
    """These switches were off on the way here, so it cannot try their mutants."""
    tests: list[str] = field(default_factory=list)
    preloadable: list[str] = field(default_factory=list)
    deferred: set[int] = field(default_factory=set)
    """The switches of default values that it has defined, and can still swap."""
    has_project: bool = False
    """It has imported some of the project's code."""
    can_prepare: bool = False
    is_all_in_memory: bool = False
    """Otherwise each trial needs databases of its own, and none can go on from another."""
    obstacle: str = ""
    """Why it is not forkable, worded for users."""


@dataclass
class Order:
    """Run some tests."""

    tests: list[int] | None = None
    names: list[str] = field(default_factory=list)
    """All tests of the baseline, in case this process has to collect its own."""
    mutant: int | None = None
    record: bool = False
    bail: bool = False
    hit_limit: int | None = None
    watch: bool = False
    """Report what each test does to shared state."""

    @property
    def wanted_names(self) -> list[str]:
        return [self.names[at] for at in self.tests or () if at < len(self.names)]


@dataclass
class Outcome:
    observation: Result
    names: list[str] = field(default_factory=list)

    @property
    def is_pass(self) -> bool:
        return not any(self.observation.get(key) for key in ("failures", "crash", "runaway"))
