//! What a test runner is given.

use std::path::PathBuf;

use super::script::Start;

/// A runner takes these once, so the user's outranks the script's.
const SINGLE_FLAGS: [&str; 3] = ["--config", "--root", "--dir"];

/// By default, nothing: no script starts it.
#[derive(Debug, Default, Clone)]
pub(crate) struct Invocation {
    /// Node or Bun, with the whole environment.
    pub runtime: Option<(PathBuf, Vec<(String, String)>)>,
    /// For Node itself, as in `node --experimental-vm-modules node_modules/.bin/jest`.
    pub node_flags: Vec<String>,
    /// The file that Node was to run, as the copy's processes see it.
    pub entry: Option<PathBuf>,
    pub args: Vec<String>,
    /// What the user adds, until the script's own have been sifted.
    own_args: Vec<String>,
    /// A program that configures the runner and then loads it, such as react-scripts.
    pub wrapper: Option<String>,
}

impl Invocation {
    /// For a runner that is an installed command of one of these names.
    pub fn of_tool(start: &Start, names: &[&str]) -> Option<Self> {
        names.contains(&&*start.tool()?).then(|| Self {
            node_flags: start.node_flags().into(),
            entry: start.entry(),
            ..Self::of_runtime(start, start.args())
        })
    }

    /// For a runner that is part of Node or Bun.
    pub fn of_runtime(start: &Start, args: &[String]) -> Self {
        let runtime = Some((start.program.clone(), start.env.clone()));
        Self { runtime, args: args.into(), ..Self::default() }
    }

    pub fn followed_by(self, more: Vec<String>) -> Self {
        let is_given = |flag: &&str| more.iter().any(|it| it.split('=').next() == Some(flag));
        let mut all = self.without(&[], &Vec::from_iter(SINGLE_FLAGS.into_iter().filter(is_given)));
        all.own_args = more;
        all
    }

    /// Drops the script's flags, with their dotted forms, and then adds the user's. Those in `valued`
    /// may have any value as the next word, and the others `true` or `false`.
    pub fn without(mut self, plain: &[&str], valued: &[&str]) -> Self {
        let mut dropped = None;
        self.args.retain(|arg| {
            let is_value = dropped.take().is_some_and(|takes_any| {
                takes_any && !arg.starts_with('-') || ["true", "false"].contains(&&**arg)
            });
            let flag = arg.split(['=', '.']).next().unwrap_or_default();
            let is_dropped = plain.contains(&flag) || valued.contains(&flag);
            dropped = (is_dropped && !arg.contains('=')).then(|| valued.contains(&flag));
            !(is_value || is_dropped)
        });
        self.args.append(&mut self.own_args);
        self
    }

    /// The arguments, as flags and as operands. Flags in `valued` have their value as the next word.
    pub fn split(&self, valued: &[&str]) -> (Vec<String>, Vec<String>) {
        let mut wants_value = false;
        self.args.iter().cloned().partition(|arg| {
            std::mem::replace(&mut wants_value, valued.contains(&arg.as_str()))
                || arg.starts_with('-')
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vitest(args: &str) -> Invocation {
        let start = Start::of(&format!("node node_modules/.bin/vitest {args}"));
        Invocation::of_tool(&start, &["vitest"]).unwrap()
    }

    #[test]
    fn a_dropped_flag_takes_its_value_along() {
        let given =
            vitest("--coverage.enabled --reporter dot --reporter=json --watch false a --watch b");
        assert_eq!(given.without(&["--coverage", "--watch"], &["--reporter"]).args, ["a", "b"]);
    }

    #[test]
    fn the_users_config_replaces_the_scripts_and_none_of_the_users_flags_is_dropped() {
        let given = vitest("--config a.ts x --bail")
            .followed_by(vec!["--config=b.ts".into(), "--bail".into()]);
        assert_eq!(given.without(&["--bail"], &[]).args, ["x", "--config=b.ts", "--bail"]);
    }
}
