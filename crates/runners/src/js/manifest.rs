//! Reads `package.json`: what a package depends on, and how its scripts start a test runner.

use std::collections::BTreeMap;
use std::path::Path;

use incisor_model::{Error, Result};
use serde::Deserialize;
use serde_json::Value;

use super::Invocation;

const MOST_SCRIPT_HOPS: usize = 4;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Manifest {
    pub version: String,
    scripts: BTreeMap<String, Value>,
    dependencies: BTreeMap<String, Value>,
    dev_dependencies: BTreeMap<String, Value>,
    jest: Option<Value>,
    mocha: Option<Value>,
}

impl Manifest {
    pub fn read(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join("package.json");
        let Ok(bytes) = std::fs::read(&path) else { return Ok(None) };
        serde_json::from_str(&incisor_model::plain_text(bytes)).map(Some).map_err(|error| {
            let place = format!("{}:{}:{}", path.display(), error.line(), error.column());
            Error::input(format!("{place}: {error}"), "Correct the JSON.")
        })
    }

    pub fn depends_on(&self, package: &str) -> bool {
        self.dependencies.contains_key(package) || self.dev_dependencies.contains_key(package)
    }

    /// The section that holds a runner's config.
    pub fn config_of(&self, runner: &str) -> Option<&Value> {
        match runner {
            "jest" => self.jest.as_ref(),
            "mocha" => self.mocha.as_ref(),
            _ => None,
        }
    }

    /// How the `test` script, or a script that it calls, first starts `program`.
    pub fn test_invocation(&self, program: &str) -> Option<Invocation> {
        ["test", "test:unit"]
            .into_iter()
            .find_map(|script| self.invocation(script, program, MOST_SCRIPT_HOPS))
    }

    /// The `test` script, without its linters and coverage.
    pub fn test_line(&self) -> Option<String> {
        let script = |name: &str| self.scripts.get(name)?.as_str();
        super::script::testing_part("test", &script, MOST_SCRIPT_HOPS)
    }

    fn invocation(&self, script: &str, program: &str, hops: usize) -> Option<Invocation> {
        let line = self.scripts.get(script)?.as_str()?;
        let words = shlex::split(line)?;
        words.split(|word| ["&&", "||", ";", "|"].contains(&word.as_str())).find_map(|command| {
            let end = command.iter().position(|word| is_redirection(word));
            let command = &command[..end.unwrap_or(command.len())];
            let (lead, mut found) = match direct_invocation(command, program) {
                Some(found) => found,
                None => self.invocation_through_script(command, program, hops.checked_sub(1)?)?,
            };
            // A value that needs a shell to expand it cannot be passed on as it is.
            found.args.retain(|arg| !arg.contains('`') && !names_variable(arg));
            found.env.splice(0..0, lead.iter().filter_map(|word| assignment(word)));
            let bare = line.split_whitespace().filter(|word| word.contains(['*', '?', '[']));
            found.globs.extend(bare.map(String::from));
            Some(found)
        })
    }

    fn invocation_through_script<'a>(
        &self,
        command: &'a [String],
        program: &str,
        hops: usize,
    ) -> Option<(&'a [String], Invocation)> {
        let callers = ["npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"];
        let at = command.iter().position(|word| callers.contains(&word.as_str()))?;
        let mut found =
            command[at + 1..].iter().find_map(|script| self.invocation(script, program, hops))?;
        found.args.extend(command[at..].iter().skip_while(|word| *word != "--").skip(1).cloned());
        Some((&command[..at], found))
    }
}

/// The words before the program, and what it is given. Wrappers such as nyc and c8 are left behind.
fn direct_invocation<'a>(
    command: &'a [String],
    program: &str,
) -> Option<(&'a [String], Invocation)> {
    let position = |names: &[&str]| {
        let stem = |word: &'a String| Path::new(word).file_stem()?.to_str();
        command.iter().position(|word| {
            !word.contains('=') && stem(word).is_some_and(|stem| names.contains(&stem))
        })
    };
    let with_test_verb = |names: &[&str]| {
        position(names).filter(|at| command.get(at + 1).is_some_and(|verb| verb == "test"))
    };
    let mut found = Invocation::default();
    let (at, skipped) = match program {
        "node" if !command.iter().any(|word| word == "--test") => return None,
        "node" => {
            let at = position(&["node", "tsx"])?;
            found.args.extend(command[at].ends_with("tsx").then(|| "--import=tsx".into()));
            (at, 1)
        }
        "bun" => (with_test_verb(&["bun"])?, 2),
        "mocha" => {
            let at = position(&["mocha", "_mocha", "ts-mocha"])?;
            found.wrapper = command[at].ends_with("ts-mocha").then(|| "ts-mocha".into());
            (at, 1)
        }
        "jest" if position(&["jest"]).is_none() => {
            let at = with_test_verb(&["react-scripts", "react-app-rewired", "craco"])?;
            found.wrapper = Some(command[at].clone());
            (at, 2)
        }
        _ => (position(&[program])?, 1),
    };
    let lead = &command[..at];
    found.args.extend_from_slice(&command[at + skipped..]);
    found.node_flags = lead.iter().skip_while(|word| *word != "node").skip(1).cloned().collect();
    Some((lead, found))
}

fn is_redirection(word: &str) -> bool {
    word.trim_start_matches(['1', '2', '&']).starts_with('>')
}

/// A `$` at the end, as in a regular expression, is only itself.
fn names_variable(word: &str) -> bool {
    let starts_name = |c: char| c.is_ascii_alphanumeric() || "_{(@*".contains(c);
    word.split('$').skip(1).any(|rest| rest.starts_with(starts_name))
}

fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_name && !value.contains(['$', '`'])).then(|| (name.into(), value.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invocation(scripts: Value) -> Option<Invocation> {
        let manifest: Manifest =
            serde_json::from_value(serde_json::json!({ "scripts": scripts })).unwrap();
        manifest.test_invocation("vitest")
    }

    #[test]
    fn the_environment_and_arguments_of_the_test_script_are_found_through_other_scripts() {
        let found = invocation(serde_json::json!({
            "test": "npm run lint && TZ=UTC pnpm unit",
            "lint": "eslint .",
            "unit": "cross-env A='b c' vitest run --config 'my config.ts' && echo done",
        }))
        .unwrap();
        assert_eq!(found.env, [("TZ".into(), "UTC".into()), ("A".into(), "b c".into())]);
        assert_eq!(found.args, ["run", "--config", "my config.ts"]);
    }

    #[test]
    fn scripts_that_call_each_other_for_ever_start_no_runner() {
        assert_eq!(invocation(serde_json::json!({ "test": "npm run a", "a": "npm test" })), None);
    }

    #[test]
    fn a_dropped_flag_takes_its_value_along() {
        let script = "vitest --coverage.enabled --reporter dot --reporter=json src --watch";
        let found = invocation(serde_json::json!({ "test": script })).unwrap();
        assert_eq!(found.without(&["--coverage", "--watch"], &["--reporter"]).args, ["src"]);
    }

    fn started_by(script: &str, program: &str) -> Option<Invocation> {
        let scripts = serde_json::json!({ "scripts": { "test": script, "unit": "mocha a" } });
        serde_json::from_value::<Manifest>(scripts).unwrap().test_invocation(program)
    }

    #[test]
    fn each_runner_is_found_behind_its_wrappers() {
        for (script, program, args) in [
            ("nyc --reporter=lcov _mocha -R dot > log.txt", "mocha", "-R dot"),
            ("c8 npm run unit -- b", "mocha", "a b"),
            ("react-scripts test --env=jsdom", "jest", "--env=jsdom"),
            ("jest spec.js$ $EXTRA", "jest", "spec.js$"),
            ("node build.js && c8 node --test test/", "node", "--test test/"),
            ("tsx --test", "node", "--import=tsx --test"),
            ("bun run lint && bun test src", "bun", "src"),
        ] {
            assert_eq!(started_by(script, program).unwrap().args.join(" "), args, "{script}");
        }
        assert_eq!(started_by("node test.js", "node"), None);
        assert_eq!(started_by("bun run unit", "bun"), None);
    }

    #[test]
    fn the_flags_that_a_script_gives_node_are_kept() {
        let found = started_by("node --expose-gc node_modules/jest/bin/jest.js a", "jest").unwrap();
        assert_eq!((found.node_flags, found.args), (vec!["--expose-gc".into()], vec!["a".into()]));
    }

    #[test]
    fn only_globs_outside_quotes_that_match_are_expanded() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(dir.path().join("t/deep")).unwrap();
        for file in ["t/b.js", "t/a.js", "t/.hidden.js", "t/deep/c.js"] {
            std::fs::write(dir.path().join(file), "").unwrap();
        }
        let found = started_by("mocha ./t/*.js t/**/*.js 't/?.js' t/*.ts", "mocha").unwrap();
        let expected = ["./t/a.js", "./t/b.js", "t/deep/c.js", "t/?.js", "t/*.ts"];
        assert_eq!(found.args_in(dir.path()), expected);
    }
}
