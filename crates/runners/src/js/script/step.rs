//! What part a program plays in a `test` script.

use incisor_model::among;

use super::start::Start;
use crate::RunnerKind;
use crate::js::Invocation;

/// They judge how code is written or packed, so they would kill mutants that no test notices.
const CHECKERS: &str = "attw aud biome bundlesize codecov coveralls cspell depcheck dprint eclint \
    editorconfig-checker eslint flow jshint knip lint-staged ls-lint markdownlint markdownlint-cli2 \
    oxfmt oxlint prettier publint semistandard size-limit standard stylelint svelte-check \
    ts-standard tsd tslint tstyche type-coverage vue-tsc xo";
/// Package scripts that do the same, by the first part of their names or by the one after `test`.
const CHECKING_SCRIPTS: &str = "lint prelint postlint eslint prettier typecheck type-check";
const COVERAGE: &str = "c8 nyc";
const OTHER_RUNNERS: &str = "ava borp cucumber-js cypress jasmine karma lab playwright qunit tap \
    tape uvu web-test-runner wtr zora";
const BUILDERS: &str = "babel bunchee esbuild microbundle pkgroll rollup rolldown swc \
    svelte-package tsc tsdown tshy tsup unbuild webpack";
const MANAGERS: &str = "npm npx pnpm pnpx yarn corepack";
/// They hash every package's files, and run its scripts.
const ORCHESTRATORS: &str = "turbo nx lerna wireit";

pub(super) enum Part {
    /// One that incisor drives.
    Runner(RunnerKind, Box<Invocation>),
    OtherRunner(String),
    /// A linter, a check of types alone, or an install of what is there.
    LeftOut(String),
    Builder(String),
    /// A `tsc` that writes types alone. Later steps may need them, but its errors kill nothing.
    Declarations,
    Coverage,
    Orchestrator,
    /// A shell or a package manager.
    Launcher,
    Unknown(String),
}

/// `is_installed` says whether the folder that it starts in has its dependencies.
pub(super) fn part_of(start: &Start, is_installed: bool) -> Part {
    for kind in RunnerKind::ALL {
        if let Some(invocation) = kind.driver().and_then(|it| (it.recognise)(start)) {
            return Part::Runner(kind, Box::new(invocation));
        }
    }
    let script = start.variable("npm_lifecycle_event").unwrap_or_default();
    if script
        .trim_start_matches("test:")
        .split(':')
        .next()
        .is_some_and(|it| among(CHECKING_SCRIPTS, it))
    {
        return Part::LeftOut(script.into());
    }
    let (tool, args) = match (&*start.name, start.tool()) {
        ("node", Some(tool)) => (tool, start.args()),
        ("node", None) => {
            // A full path is one that some tool has made up.
            let entry = start.words.get(start.node_flags().len()).filter(|it| !it.starts_with('/'));
            return Part::Unknown(entry.map_or("node".into(), |it| format!("node {it}")));
        }
        ("bun", _) => ("bun".into(), &start.words[..]),
        _ => return Part::Launcher,
    };
    let mut operands = args.iter().map(String::as_str).filter(|it| !it.starts_with('-'));
    let (verb, has_more) = (operands.next().unwrap_or_default(), operands.next().is_some());
    // A test may start a linter too, to see what it says. The script then does not name it.
    let is_named = start.variable("npm_lifecycle_script").is_none_or(|line| line.contains(&tool));
    match (&*tool, verb) {
        (tool, _) if among(CHECKERS, tool) && is_named => Part::LeftOut(tool.into()),
        ("next" | "ng" | "vue-cli-service", "lint")
        | ("c8" | "nyc", "report" | "check-coverage") => Part::LeftOut(format!("{tool} {verb}")),
        (tool, _) if among(MANAGERS, tool) || tool == "bun" => {
            let reinstalls = among("install ci i", verb) && !has_more && is_installed;
            match args.iter().any(|it| it == "audit") {
                true => Part::LeftOut(format!("{tool} audit")),
                false if reinstalls => Part::LeftOut(format!("{tool} {verb}")),
                false => Part::Launcher,
            }
        }
        (name, _) if among(COVERAGE, name) => Part::Coverage,
        (name, _) if among(ORCHESTRATORS, name) => Part::Orchestrator,
        (name, _) if among(OTHER_RUNNERS, name) => Part::OtherRunner(tool),
        (name, _) if among(BUILDERS, name) => Part::Builder(tool),
        ("nest" | "next" | "vite", "build") => Part::Builder(tool),
        _ => Part::Unknown(tool),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(line: &str) -> String {
        match part_of(&Start::of(&line.replace("BIN", "node_modules/.bin")), true) {
            Part::Runner(kind, invocation) => {
                format!("{} {}", kind.name(), invocation.args.join(" "))
            }
            Part::OtherRunner(name) => format!("other {name}"),
            Part::LeftOut(name) => format!("without {name}"),
            Part::Builder(name) => format!("build {name}"),
            Part::Unknown(name) => format!("unknown {name}"),
            _ => "passes on".into(),
        }
    }

    #[test]
    fn each_program_is_told_by_how_it_was_started() {
        for (line, expected) in [
            ("node BIN/_mocha -R dot", "mocha -R dot"),
            ("node --import tsx --test a.ts", "node --import tsx --test a.ts"),
            ("node build.js --test", "unknown node build.js"),
            ("node BIN/react-scripts test --env=jsdom", "jest --env=jsdom"),
            ("node BIN/react-scripts build", "unknown react-scripts"),
            ("node BIN/vitest bench", "unknown vitest"),
            ("bun test src", "bun src"),
            ("bun run unit", "passes on"),
            ("node BIN/ava", "other ava"),
            ("node BIN/tsup", "build tsup"),
            ("node BIN/vite preview", "unknown vite"),
            ("node BIN/eslint .", "without eslint"),
            ("npm_lifecycle_script=./e2e.sh node BIN/eslint .", "unknown eslint"),
            ("npm_lifecycle_event=lint:css sh -c x", "without lint:css"),
            ("npm_lifecycle_event=test:linter sh -c x", "passes on"),
            ("node BIN/nyc report", "without nyc report"),
            ("node BIN/npm ci", "without npm ci"),
            ("node BIN/npm install left-pad", "passes on"),
        ] {
            assert_eq!(part(line), expected, "{line}");
        }
    }
}
