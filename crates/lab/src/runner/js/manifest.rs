//! Reads `package.json`: what a package depends on, and how its scripts start a test runner.

use std::collections::BTreeMap;
use std::path::Path;

use incisor_model::{Error, Result};
use serde::Deserialize;
use serde_json::Value;

const MOST_SCRIPT_HOPS: usize = 4;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Manifest {
    pub version: String,
    scripts: BTreeMap<String, Value>,
    dependencies: BTreeMap<String, Value>,
    dev_dependencies: BTreeMap<String, Value>,
}

/// What a script gives a runner.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub(crate) struct Invocation {
    pub env: Vec<(String, String)>,
    pub args: Vec<String>,
}

impl Manifest {
    pub fn read(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join("package.json");
        let Ok(text) = std::fs::read_to_string(&path) else { return Ok(None) };
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map(Some).map_err(|error| {
            let place = format!("{}:{}:{}", path.display(), error.line(), error.column());
            Error::input(format!("{place}: {error}"), "Correct the JSON.")
        })
    }

    pub fn depends_on(&self, package: &str) -> bool {
        self.dependencies.contains_key(package) || self.dev_dependencies.contains_key(package)
    }

    /// How the `test` script, or a script that it calls, first starts `program`.
    pub fn test_invocation(&self, program: &str) -> Option<Invocation> {
        ["test", "test:unit"]
            .into_iter()
            .find_map(|script| self.invocation(script, program, MOST_SCRIPT_HOPS))
    }

    fn invocation(&self, script: &str, program: &str, hops: usize) -> Option<Invocation> {
        let words = shlex::split(self.scripts.get(script)?.as_str()?)?;
        words.split(|word| ["&&", "||", ";", "|"].contains(&word.as_str())).find_map(|command| {
            let names_program =
                |word: &String| Path::new(word).file_stem().is_some_and(|stem| stem == program);
            let start = command.iter().position(names_program);
            let (lead, mut found) = match start {
                Some(at) => (
                    &command[..at],
                    Invocation { env: Vec::new(), args: command[at + 1..].to_vec() },
                ),
                None => self.invocation_through_script(command, program, hops.checked_sub(1)?)?,
            };
            // A value that needs a shell to expand it cannot be passed on as it is.
            found.args.retain(|arg| !arg.contains(['$', '`']));
            found.env.splice(0..0, lead.iter().filter_map(|word| assignment(word)));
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
        let found =
            command[at + 1..].iter().find_map(|script| self.invocation(script, program, hops))?;
        Some((&command[..at], found))
    }
}

fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_name && !value.contains(['$', '`'])).then(|| (name.into(), value.into()))
}

impl Invocation {
    /// Drops flags, with their dotted forms. Those in `valued` may have their value as the next word.
    pub fn without(mut self, plain: &[&str], valued: &[&str]) -> Self {
        let mut drop_next = false;
        self.args.retain(|arg| {
            let flag = arg.split(['=', '.']).next().unwrap_or_default();
            let is_value = std::mem::take(&mut drop_next) && !arg.starts_with('-');
            drop_next = valued.contains(&flag) && !arg.contains('=');
            !(is_value || plain.contains(&flag) || valued.contains(&flag))
        });
        self
    }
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
}
