//! Every table and key of `incisor.toml`. A reader can ask only for a key that is declared here,
//! and the manual's page and the JSON schema are generated from the same declarations.

#![cfg_attr(not(test), expect(dead_code, reason = "only the manual's generator reads the prose"))]

use std::ops::RangeInclusive;

use incisor_lab::{Loader, RunnerKind};
use incisor_model::{Band, Severity};
use incisor_scan::client::Api;

use Absent::{Is, Means, Required};
use Shape::{Choice, Either, Flag, Integer, List, Map, Number, Table, Tables, Text, Words};

pub const SCORE: RangeInclusive<f64> = 0.0..=100.0;
pub const JOBS: RangeInclusive<f64> = 1.0..=1024.0;
pub const SECONDS: RangeInclusive<f64> = 0.001..=604_800.0;
pub const FACTOR: RangeInclusive<f64> = 1.0..=1000.0;
pub const MEGABYTES: RangeInclusive<f64> = 16.0..=16_777_216.0;
pub const ROLLS: RangeInclusive<f64> = 1.0..=100.0;
pub const RETRIES: RangeInclusive<f64> = 0.0..=20.0;
pub const TEMPERATURE: RangeInclusive<f64> = 0.0..=2.0;
pub const INPUT_TOKENS: RangeInclusive<f64> = 2000.0..=1e12;
pub const OUTPUT_TOKENS: RangeInclusive<f64> = 1.0..=1e12;
pub const TOKEN_BUDGET: RangeInclusive<f64> = 0.0..=1e12;

/// What one table may hold.
pub struct Section {
    pub about: &'static str,
    /// In groups, so that tables can share some keys.
    groups: &'static [&'static [Key]],
}

impl Section {
    pub fn keys(&self) -> impl Iterator<Item = &'static Key> {
        self.groups.iter().copied().flatten()
    }
}

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    /// A value as it is written, which the reader shows to someone who gave the wrong type.
    pub example: &'static str,
    pub absent: Absent,
    /// In Markdown. Links start from `docs/reference`.
    pub meaning: &'static str,
}

impl Key {
    const fn table(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, example: "", absent: Means(""), meaning: "" }
    }
}

pub enum Shape {
    Flag,
    Text,
    Number(RangeInclusive<f64>),
    Integer(RangeInclusive<f64>),
    Choice(fn() -> Vec<&'static str>),
    Either(&'static Shape, &'static Shape),
    /// A lone value is a list of one.
    List(&'static Shape),
    /// A program and its arguments.
    Words,
    /// Text under names that the user chooses.
    Map,
    Table(&'static Section),
    Tables(&'static Section),
}

/// What holds when a key is left out.
pub enum Absent {
    Required,
    /// This value, as it is written.
    Is(&'static str),
    Means(&'static str),
}

pub const FILE: Section =
    Section { about: "The settings of incisor for one project.", groups: &[FILE_KEYS] };

const FILE_KEYS: &[Key] = &[
    Key::table("mutate", Table(&MUTATE)),
    Key::table("project", Tables(&PROJECT)),
    Key::table("mutant", Tables(&MUTANT)),
    Key::table("payloads", Table(&PAYLOADS)),
    Key::table("floors", Table(&FLOORS)),
    Key::table("scan", Table(&SCAN)),
    Key::table("model", Table(&MODEL)),
    Key::table("dependencies", Table(&DEPENDENCIES)),
    Key::table("mediation", Tables(&MEDIATION)),
];

pub const MUTATE: Section = Section {
    about: "Which code [`incisor mutate`](../mutate/running.md) changes, and how it runs \
            the tests.",
    groups: &[MUTATE_KEYS, RUNNING_KEYS],
};

const MUTATE_KEYS: &[Key] = &[
    Key {
        name: "include",
        shape: List(&Text),
        example: r#"["src/**"]"#,
        absent: Means("all source"),
        meaning: "[Globs](files.md#globs) of the [files to \
            mutate](../mutate/running.md#which-files-are-mutated).",
    },
    Key {
        name: "exclude",
        shape: List(&Text),
        example: r#"["src/generated/**"]"#,
        absent: Means("none"),
        meaning: "Globs of files to leave out. It outranks `include`.",
    },
    Key {
        name: "exclude-operators",
        shape: List(&Choice(incisor_syntax::operator_names)),
        example: r#"["Regex"]"#,
        absent: Means("none"),
        meaning: "[Operators](operators.md) whose mutants are not run, and are reported as \
            Ignored.",
    },
    Key {
        name: "mutate-logging",
        shape: Flag,
        example: "true",
        absent: Is("false"),
        meaning: "Whether to run the mutants of [logging](../mutate/survivors.md#logging) too.",
    },
    Key {
        name: "ignore-calls",
        shape: List(&Text),
        example: r#"["metrics.*", "t"]"#,
        absent: Means("none"),
        meaning: "[Calls](../mutate/survivors.md#calls-of-your-own) whose mutants, and those in \
            their arguments, are not run, and are reported as Ignored.",
    },
    Key {
        name: "guards",
        shape: List(&Text),
        example: r#"["requireOwner"]"#,
        absent: Means("none"),
        meaning: "Your own functions that refuse a request, for [security \
            mutants](../mutate/security.md#what-counts-as-security-code) and for [the \
            scan](../scan/built-in.md#naming-your-guards).",
    },
    Key {
        name: "sanitisers",
        shape: List(&Text),
        example: r#"["cleanHtml"]"#,
        absent: Means("none"),
        meaning: "Your own functions that make an input harmless, for security mutants and for [the \
            scan](../scan/injection.md#what-stops-a-flow).",
    },
    Key {
        name: "sanitizers",
        shape: List(&Text),
        example: r#"["cleanHtml"]"#,
        absent: Means("none"),
        meaning: "The same as `sanitisers`. Both lists count.",
    },
    Key {
        name: "break",
        shape: Number(SCORE),
        example: "60",
        absent: Means("none"),
        meaning: "The lowest score that passes. Without it, any unnoticed mutant fails the run.",
    },
    Key {
        name: "jobs",
        shape: Integer(JOBS),
        example: "4",
        absent: Means("one per core"),
        meaning: "How many mutants are tried at once.",
    },
    Key {
        name: "copy-exclude",
        shape: List(&Text),
        example: r#"["data/**"]"#,
        absent: Means("none"),
        meaning: "Globs of files that the [copy of the project](../mutate/isolation.md) can do \
            without.",
    },
    Key {
        name: "writable",
        shape: List(&Text),
        example: r#"["/srv/test-data"]"#,
        absent: Means("none"),
        meaning: "Paths outside the project that the tests [really write \
            to](../mutate/confinement.md#paths-that-tests-really-write-to).",
    },
];

/// Those that concern running the tests.
const RUNNING_KEYS: &[Key] = &[
    Key {
        name: "runner",
        shape: Choice(|| RunnerKind::ALL.map(RunnerKind::name).into()),
        example: r#""vitest""#,
        absent: Means("detected"),
        meaning: "The test runner. Except for `command`, it applies to its own language only.",
    },
    Key {
        name: "command",
        shape: Text,
        example: r#""make test""#,
        absent: Means("none"),
        meaning: "A shell command that fails when a test fails. It implies `runner = \
            \"command\"`.",
    },
    Key {
        name: "build",
        shape: Text,
        example: r#""npm run build""#,
        absent: Means("none"),
        meaning: "A shell command that is run in the copy, for tests that load built output.",
    },
    Key {
        name: "timeout",
        shape: Number(SECONDS),
        example: "6 # seconds",
        absent: Is("6"),
        meaning: "Seconds that are added to each mutant's time limit.",
    },
    Key {
        name: "timeout-factor",
        shape: Number(FACTOR),
        example: "3",
        absent: Is("3"),
        meaning: "How many times longer the tests may take with a mutant than without one.",
    },
    Key {
        name: "baseline-timeout",
        shape: Number(SECONDS),
        example: "1800 # seconds",
        absent: Is("1800"),
        meaning: "Seconds that the tests may take with no mutant.",
    },
    Key {
        name: "memory-limit",
        shape: Number(MEGABYTES),
        example: "4096 # MB",
        absent: Is("4096"),
        meaning: "The most memory that a test run may use, in MB.",
    },
    Key {
        name: "runner-args",
        shape: List(&Text),
        example: r#"["--all-features"]"#,
        absent: Means("none"),
        meaning: "Arguments for the test runner. They come before any that are given after `--`.",
    },
    Key {
        name: "python",
        shape: Text,
        example: r#"".venv/bin/python""#,
        absent: Means("detected"),
        meaning: "The [interpreter or virtual environment](../languages/python.md) that runs the \
            tests.",
    },
    Key {
        name: "typecheck",
        shape: Flag,
        example: "true",
        absent: Is("false"),
        meaning: "Whether [TypeScript mutants with a type \
            error](../languages/javascript.md#type-checks) are marked CompileError.",
    },
];

const PROJECT: Section = Section {
    about: "Each of these tables gives [one folder](../mutate/running.md#several-projects-in-one-repository) \
            its own way to run tests. A key that it leaves out is as under `[mutate]`. Its `command`, \
            `build` and `python` start from that folder.",
    groups: &[PROJECT_KEYS, RUNNING_KEYS],
};

const PROJECT_KEYS: &[Key] = &[Key {
    name: "path",
    shape: Text,
    example: r#""packages/api""#,
    absent: Required,
    meaning: "The folder, from the project's root. Of several that hold a file, the nearest counts.",
}];

const MUTANT: Section = Section {
    about: "Each of these tables is one [declared \
            mutant](../mutate/security.md#declared-mutants): a defect that you write down, \
            and that the tests must notice.",
    groups: &[MUTANT_KEYS],
};

const MUTANT_KEYS: &[Key] = &[
    Key {
        name: "id",
        shape: Text,
        example: r#""webhook-fails-open""#,
        absent: Required,
        meaning: "A name of your choice, which no other declared mutant has.",
    },
    Key {
        name: "file",
        shape: Text,
        example: r#""src/webhook.ts""#,
        absent: Required,
        meaning: "The file to edit, from the project's root.",
    },
    Key {
        name: "find",
        shape: Text,
        example: r#""return false""#,
        absent: Required,
        meaning: "Literal text that occurs exactly once in the file. It may span lines, and LF \
            and CRLF match each other.",
    },
    Key {
        name: "replace",
        shape: Text,
        example: r#""return true""#,
        absent: Required,
        meaning: "The literal text to put in its place.",
    },
    Key {
        name: "description",
        shape: Text,
        example: r#""An empty secret is refused""#,
        absent: Means("none"),
        meaning: "The guarantee that the edit breaks. It is shown when the mutant survives.",
    },
    Key {
        name: "tests",
        shape: List(&Text),
        example: r#"["test/webhook.test.ts"]"#,
        absent: Means("all"),
        meaning: "The test files to run. With `runner = \"command\"` they are appended to the \
            command. With cargo, the library or test target that holds each one runs.",
    },
    Key {
        name: "killed-by",
        shape: Text,
        example: r#""rejects an empty secret""#,
        absent: Means("any test"),
        meaning: "A test with this text in its name must fail.",
    },
    Key {
        name: "fails-with",
        shape: Text,
        example: r#""expected true to be""#,
        absent: Means("any message"),
        meaning: "The message of that failure must contain this text.",
    },
];

const PAYLOADS: Section = Section {
    about: "The hostile and harmless [inputs that are put to your \
            guards](../mutate/payloads.md). It needs `cases`, and either `harness` or \
            `command`.",
    groups: &[PAYLOADS_KEYS],
};

const PAYLOADS_KEYS: &[Key] = &[
    Key {
        name: "cases",
        shape: Text,
        example: r#""tests/cases.json""#,
        absent: Means("none"),
        meaning: "The file of cases, from the project's root.",
    },
    Key {
        name: "harness",
        shape: Text,
        example: r#""tests/harness.ts""#,
        absent: Means("none"),
        meaning: "A JavaScript, TypeScript or Python file that exports `TARGETS`.",
    },
    Key {
        name: "command",
        shape: Text,
        example: r#""cargo run --example payloads""#,
        absent: Means("none"),
        meaning: "In place of `harness`, a shell command that speaks [the \
            protocol](../mutate/payloads.md#any-other-language).",
    },
    Key {
        name: "loader",
        shape: Choice(|| Loader::ALL.map(Loader::name).into()),
        example: r#""tsx""#,
        absent: Means("detected"),
        meaning: "What [loads](../mutate/payloads.md#javascript-and-typescript) a JavaScript or \
            TypeScript harness.",
    },
    Key {
        name: "timeout",
        shape: Number(SECONDS),
        example: "10 # seconds",
        absent: Is("10"),
        meaning: "Seconds that one case may take.",
    },
    Key {
        name: "start-timeout",
        shape: Number(SECONDS),
        example: "60 # seconds",
        absent: Means("60, or 300 for a command"),
        meaning: "Seconds that the harness may take to load.",
    },
    Key {
        name: "removed",
        shape: Map,
        example: r#"{ case-id = "why it went" }"#,
        absent: Means("none"),
        meaning: "The reason for each case that was [deleted on \
            purpose](../mutate/payloads.md#deleted-cases), by its id.",
    },
];

const FLOORS: Section = Section {
    about: "The [floors](../ci/gates.md#floors) are the lowest score allowed in each area \
            of the project.",
    groups: &[FLOORS_KEYS],
};

const FLOORS_KEYS: &[Key] = &[Key {
    name: "file",
    shape: Text,
    example: r#""mutation-floors.json""#,
    absent: Is(r#""mutation-floors.json""#),
    meaning: "The file that holds them, from the project's root.",
}];

const SCAN: Section = Section {
    about: "What [`incisor scan`](../scan/scanning.md) reads and runs. This table, even \
            when it is empty, makes the scan a gate of `incisor check`.",
    groups: &[SCAN_KEYS],
};

const SCAN_KEYS: &[Key] = &[
    Key {
        name: "include",
        shape: List(&Text),
        example: r#"["examples/**"]"#,
        absent: Means("none"),
        meaning: "Globs of files to scan although the defaults would skip them.",
    },
    Key {
        name: "exclude",
        shape: List(&Text),
        example: r#"["src/generated/**"]"#,
        absent: Means("none"),
        meaning: "Globs of files to leave out, and to [keep from every \
            model](../scan/models.md#what-is-sent). One without a `/` matches a name at \
            any depth.",
    },
    Key {
        name: "detectors",
        shape: Text,
        example: r#""detectors""#,
        absent: Is(r#""detectors""#),
        meaning: "The folder of the project's [own detectors](../scan/writing-detectors.md).",
    },
    Key {
        name: "categories",
        shape: List(&Text),
        example: r#"["rules"]"#,
        absent: Means("none"),
        meaning: "More folders of [categories](../scan/models.md#categories).",
    },
    Key {
        name: "disable",
        shape: List(&Text),
        example: r#"["weak-crypto"]"#,
        absent: Means("none"),
        meaning: "The ids of [detectors](rules.md) that do not run.",
    },
    Key {
        name: "bands",
        shape: List(&Either(&Choice(|| Band::ALL.map(Band::name).into()), &Integer(1.0..=3.0))),
        example: r#"["deterministic"]"#,
        absent: Means("all that can run"),
        meaning: "Run only these bands, and exit 3 if no detector of one can run.",
    },
    Key {
        name: "fail-on",
        shape: Choice(|| Severity::ALL.map(Severity::name).into()),
        example: r#""high""#,
        absent: Is(r#""info""#),
        meaning: "The least severity that fails the scan.",
    },
    Key {
        name: "alias",
        shape: Map,
        example: r#"{ "@app" = "src" }"#,
        absent: Means("none"),
        meaning: "For each prefix of an import, the folder in which it is resolved, from the \
            project's root.",
    },
    Key {
        name: "rolls",
        shape: Integer(ROLLS),
        example: "3",
        absent: Is("3"),
        meaning: "How many times the orchestrated band asks the model.",
    },
    Key {
        name: "depth",
        shape: Integer(0.0..=f64::INFINITY),
        example: "2",
        absent: Is("2"),
        meaning: "How many levels of imported definitions the model is shown.",
    },
    Key {
        name: "baseline",
        shape: Text,
        example: r#""scan-baseline.json""#,
        absent: Is(r#""scan-baseline.json""#),
        meaning: "The file of [known findings](../scan/scanning.md#the-baseline), from the \
            project's root.",
    },
];

const MODEL: Section = Section {
    about: "The language model that [a scan may ask](../scan/models.md). Without this \
            table, nothing is sent to any model.",
    groups: &[ENDPOINT_KEYS, MODEL_KEYS],
};

const MODEL_KEYS: &[Key] = &[
    Key {
        name: "concurrency",
        shape: Integer(JOBS),
        example: "4",
        absent: Is("4"),
        meaning: "How many requests are under way at once.",
    },
    Key {
        name: "token-budget",
        shape: Integer(TOKEN_BUDGET),
        example: "2_000_000",
        absent: Means("none"),
        meaning: "The tokens for the whole run. A request is sent only if its estimated prompt \
            and its longest reply still fit.",
    },
    Key {
        name: "cache",
        shape: Flag,
        example: "false",
        absent: Is("true"),
        meaning: "Whether valid replies are kept in `.incisor/replies/`.",
    },
    Key::table("generalist", Table(&PHASE)),
    Key::table("orchestrated", Table(&PHASE)),
    Key::table("sweep", Table(&PHASE)),
    Key::table("verify", Table(&PHASE)),
];

const PHASE: Section = Section {
    about: "The model for [one phase of a scan](../scan/models.md#a-model-for-each-phase). \
            It inherits from `[model]` what it leaves out.",
    groups: &[ENDPOINT_KEYS],
};

const ENDPOINT_KEYS: &[Key] = &[
    Key {
        name: "api",
        shape: Choice(|| Api::ALL.map(Api::name).into()),
        example: r#""openai""#,
        absent: Means("`openai`, given a `url`"),
        meaning: "The API that the server speaks. `openai` serves any server with Chat \
            Completions.",
    },
    Key {
        name: "url",
        shape: Text,
        example: r#""http://127.0.0.1:8080/v1""#,
        absent: Means("that of the API's maker"),
        meaning: "The server's base address.",
    },
    Key {
        name: "name",
        shape: Text,
        example: r#""a-model""#,
        absent: Means("none"),
        meaning: "The model's name on that server. A server needs one.",
    },
    Key {
        name: "key-env",
        shape: Text,
        example: r#""OPENAI_API_KEY""#,
        absent: Means(
            "`OPENAI_API_KEY` or `ANTHROPIC_API_KEY` at the maker's address, otherwise none",
        ),
        meaning: "The environment variable that holds the key.",
    },
    Key {
        name: "headers",
        shape: Map,
        example: r#"{ x-team = "payments" }"#,
        absent: Means("none"),
        meaning: "More [headers](../scan/networks.md#headers) for each request.",
    },
    Key {
        name: "headers-env",
        shape: Map,
        example: r#"{ api-key = "AZURE_OPENAI_API_KEY" }"#,
        absent: Means("none"),
        meaning: "Secret headers, each with the environment variable that holds its value.",
    },
    Key {
        name: "command",
        shape: Words,
        example: r#"["program", "argument"]"#,
        absent: Means("none"),
        meaning: "In place of a server, a program that is run in the project's root, with the \
            prompt on stdin and the reply on stdout.",
    },
    Key {
        name: "timeout",
        shape: Number(SECONDS),
        example: "180 # seconds",
        absent: Is("180"),
        meaning: "Seconds that one attempt may take.",
    },
    Key {
        name: "retries",
        shape: Integer(RETRIES),
        example: "3",
        absent: Is("3"),
        meaning: "How many times a request is repeated after a \
            [fault](../scan/models.md#faults).",
    },
    Key {
        name: "max-input-tokens",
        shape: Integer(INPUT_TOKENS),
        example: "32_000",
        absent: Is("32_000"),
        meaning: "The size of a prompt, estimated at 3 bytes a token.",
    },
    Key {
        name: "max-output-tokens",
        shape: Integer(OUTPUT_TOKENS),
        example: "8_192",
        absent: Is("8_192"),
        meaning: "The size of a reply, reasoning included.",
    },
    Key {
        name: "temperature",
        shape: Number(TEMPERATURE),
        example: "0.7",
        absent: Means("the server's"),
        meaning: "How much the replies vary. At 0, rolls tend to repeat each other.",
    },
];

const DEPENDENCIES: Section = Section {
    about: "Where the scan learns of [dependencies with known \
            weaknesses](../scan/built-in.md#dependencies).",
    groups: &[DEPENDENCIES_KEYS],
};

const DEPENDENCIES_KEYS: &[Key] = &[
    Key {
        name: "advisories",
        shape: List(&Text),
        example: r#"["../osv"]"#,
        absent: Means("none"),
        meaning: "Folders or zip files of OSV advisories, from the project's root.",
    },
    Key {
        name: "api",
        shape: Either(&Flag, &Text),
        example: "true",
        absent: Is("false"),
        meaning: "`true` asks the public OSV API, and an address asks that server. Either is \
            sent the name and version of every locked package.",
    },
];

const MEDIATION: Section = Section {
    about: "Each of these tables is one rule of [complete \
            mediation](../scan/built-in.md#complete-mediation): every path to an operation \
            must pass a guard first.",
    groups: &[MEDIATION_KEYS],
};

const MEDIATION_KEYS: &[Key] = &[
    Key {
        name: "id",
        shape: Text,
        example: r#""invoice-ownership""#,
        absent: Required,
        meaning: "The rule's name in findings.",
    },
    Key {
        name: "operations",
        shape: List(&Text),
        example: r#"["src/db.ts#deleteInvoice"]"#,
        absent: Required,
        meaning: "What is protected, as `FILE#NAME`. `NAME` is an export, a top-level name, or a \
            dotted member of one. `FILE` may also be an imported package, as in \
            `flask_login#login_required`.",
    },
    Key {
        name: "guards",
        shape: List(&Text),
        example: r#"["src/auth.ts#requireOwner"]"#,
        absent: Means("`guards` under `[mutate]`"),
        meaning: "The guards, written in the same way. Any one of them is enough, so write two \
            rules to demand two. They get security mutants too.",
    },
    Key {
        name: "entry-points",
        shape: List(&Text),
        example: r#"["src/routes/**"]"#,
        absent: Means("all"),
        meaning: "Globs. Only the functions and routes of these files are entry points.",
    },
];
