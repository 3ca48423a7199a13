"""The projects of the benchmark, and the peers that they are run against."""

from dataclasses import dataclass

from bench.peers.cargo_gamma import CargoGamma
from bench.peers.cargo_mutants import CargoMutants
from bench.peers.fermut import Fermut
from bench.peers.irradiate import Irradiate
from bench.peers.mutmut import Mutmut
from bench.peers.stryker import Stryker
from bench.tool import Tool

EXPRESS_TESTS = {"spec": ["test/*.js", "test/acceptance/*.js"], "require": ["test/support/env"]}
TESTS_WITH_TSX = {"testFiles": ["src/*.test.ts"], "nodeArgs": ["--import", "tsx/esm"]}
PEERS: dict[str, Tool] = {
    "cargo-gamma": CargoGamma(),
    "cargo-mutants": CargoMutants(),
    "fermut": Fermut(),
    "irradiate": Irradiate(),
    "mutmut": Mutmut(),
    "stryker-jest": Stryker("jest"),
    "stryker-mocha": Stryker("mocha", {"mochaOptions": {"spec": ["test/*-test.js"]}}),
    "stryker-mocha-express": Stryker("mocha", {"mochaOptions": EXPRESS_TESTS}),
    "stryker-tap-tsx": Stryker("tap", {"tap": TESTS_WITH_TSX}),
    "stryker-tap": Stryker("tap", {"tap": {"testFiles": ["test/*.test.js"]}}),
    "stryker-vitest": Stryker("vitest"),
}
PYTEST = ["mutmut", "irradiate", "fermut"]


@dataclass(frozen=True)
class Subject:
    package: str
    """What the folder should hold: this published package, with its tests runnable."""
    files: list[str]
    peers: list[str]


SUBJECTS = {
    "sanitize-url": Subject("@braintree/sanitize-url@7.1.1", ["src/*.ts"], ["stryker-vitest"]),
    "zod": Subject("zod@4.1.12", ["src/v4/core/errors.ts:305-413"], ["stryker-vitest"]),
    "express-typescript": Subject(
        "edwinhern/express-typescript at f795eab",
        ["src/api/user/user*.ts", "src/common/middleware/*.ts", "src/common/utils/*.ts"],
        ["stryker-vitest"],
    ),
    "sanitize-url-jest": Subject("@braintree/sanitize-url@6.0.2", ["src/*.ts"], ["stryker-jest"]),
    "commander": Subject(
        "tj/commander.js at v12.1.0", ["lib/argument.js", "lib/suggestSimilar.js"], ["stryker-jest"]
    ),
    "labeler": Subject(
        "actions/labeler at v5.0.0", ["src/branch.ts", "src/labeler.ts"], ["stryker-jest"]
    ),
    "express": Subject(
        "expressjs/express at v5.1.0", ["lib/request.js"], ["stryker-mocha-express"]
    ),
    "d3-dsv": Subject(
        "d3/d3-dsv at a2facce, with Mocha 10 and TZ=America/Los_Angeles",
        ["src/*.js"],
        ["stryker-mocha"],
    ),
    "hashjs": Subject("hash.js@1.1.7", ["lib/**/*.js"], ["stryker-mocha"]),
    "csrf": Subject("@fastify/csrf@8.0.1", ["index.js"], ["stryker-tap"]),
    "json-server": Subject(
        "typicode/json-server at v1.0.0-beta.3", ["src/app.ts"], ["stryker-tap-tsx"]
    ),
    "itsdangerous": Subject("itsdangerous==2.2.0", ["src"], PYTEST),
    "pyjwt": Subject("PyJWT==2.15.1", ["jwt/api_jwt.py", "jwt/api_jws.py"], PYTEST),
    "flaskr": Subject("examples/tutorial of Flask 3.1.1", ["flaskr"], PYTEST),
    "django-todo": Subject(
        "shacker/django-todo at 0699818, with the MD5 password hasher in its test settings",
        ["todo/utils.py"],
        PYTEST,
    ),
    "strsim": Subject("strsim@0.11.1", ["src/lib.rs"], ["cargo-mutants"]),
    "hexyl": Subject("sharkdp/hexyl at v0.16.0", ["src/main.rs"], ["cargo-mutants"]),
    "semver": Subject("semver@1.0.28", ["src/eval.rs"], ["cargo-mutants"]),
}
