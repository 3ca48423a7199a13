//! The part of a `test` script that tests, for a runner that incisor does not drive itself.

/// They fail on how code is written, so they would kill mutants that no test notices.
const CHECKERS: &str = "attw biome dprint eslint flow jshint knip oxlint prettier publint \
    semistandard standard ts-standard tsd tslint xo";
const CHECKING_SCRIPTS: [&str; 6] = ["lint", "format", "prettier", "style", "types", "typecheck"];
/// They fail when a mutant leaves a line unreached.
const COVERAGE: [&str; 2] = ["c8", "nyc"];
const CALLERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// They run other packages' tests, or may answer from a cache.
const DELEGATING: &str = "--filter --recursive --workspace --workspaces -r -ws foreach lerna nx \
    turbo wireit workspaces";

/// `script` gives the line of the script with that name. `None` if nothing is left that tests.
pub(super) fn testing_part<'a>(
    name: &str,
    script: &dyn Fn(&str) -> Option<&'a str>,
    hops: usize,
) -> Option<String> {
    let mut kept = Vec::new();
    for command in script(name)?.split(" && ").map(str::trim) {
        let words: Vec<&str> = command.split_whitespace().collect();
        let is_among = |list: &str, word: &str| list.split(' ').any(|it| it == word);
        match words[..] {
            [] | ["echo" | "exit" | "true", ..] => {}
            [program, ..] if is_among(CHECKERS, program) => {}
            ["tsc", ..] if words.contains(&"--noEmit") => {}
            [program, ..] if is_among(DELEGATING, program) => return None,
            [caller, ..]
                if CALLERS.contains(&caller) && words.iter().any(|it| is_among(DELEGATING, it)) =>
            {
                return None;
            }
            [caller, "run", called] | [caller, called]
                if CALLERS.contains(&caller) && script(called).is_some() =>
            {
                if !CHECKING_SCRIPTS.iter().any(|sign| called.contains(sign)) {
                    kept.extend(testing_part(called, script, hops.checked_sub(1)?));
                }
            }
            [tool, "report" | "check-coverage", ..] if COVERAGE.contains(&tool) => {}
            [tool, ref rest @ ..] if COVERAGE.contains(&tool) => {
                // After a flag without `=`, a value cannot be told from the program.
                let flags = rest.iter().take_while(|it| it.starts_with("--") && it.contains('='));
                let start = rest.get(flags.count()).filter(|it| !it.starts_with('-'));
                let start = start.and_then(|it| command.find(&format!(" {it}")));
                kept.push(command[start.unwrap_or(0)..].trim().to_owned());
            }
            _ => kept.push(command.to_owned()),
        }
    }
    (!kept.is_empty()).then(|| kept.join(" && "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linters_and_coverage_are_left_out_and_a_script_that_tests_nothing_is_none() {
        for (line, expected) in [
            ("xo && ava && tsd", Some("ava")),
            ("npm run lint && tsc && npm run unit", Some("tsc && tape 'test/*.js'")),
            ("c8 --reporter=lcov uvu test && c8 check-coverage", Some("uvu test")),
            ("echo \"Error: no test specified\" && exit 1", None),
            ("pnpm -r test", None),
            ("turbo run test", None),
            ("npm test", None),
        ] {
            let script = |name: &str| match name {
                "test" => Some(line),
                "lint" => Some("node check.js"),
                _ => (name == "unit").then_some("nyc tape 'test/*.js'"),
            };
            assert_eq!(testing_part("test", &script, 4).as_deref(), expected, "{line}");
        }
    }
}
