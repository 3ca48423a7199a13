//! What a package's script gives a test runner, and how a shell would read it.

use std::path::Path;

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub(crate) struct Invocation {
    pub env: Vec<(String, String)>,
    pub args: Vec<String>,
    /// For Node itself, as in `node --experimental-vm-modules node_modules/.bin/jest`.
    pub node_flags: Vec<String>,
    /// A program that configures the runner and then starts it, such as react-scripts.
    pub wrapper: Option<String>,
    /// The patterns that stand outside quotes, which a shell expands.
    pub globs: Vec<String>,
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

    /// The arguments as the runner gets them from a shell in `dir`.
    pub fn args_in(&self, dir: &Path) -> Vec<String> {
        let expanded = |arg: &String| {
            let found = if self.globs.contains(arg) { expand(arg, dir) } else { Vec::new() };
            if found.is_empty() { vec![arg.clone()] } else { found }
        };
        self.args.iter().flat_map(expanded).collect()
    }

    /// Those arguments, as flags and as operands. Flags in `valued` have their value as the next word.
    pub fn split_in(&self, dir: &Path, valued: &[&str]) -> (Vec<String>, Vec<String>) {
        let mut wants_value = false;
        self.args_in(dir).into_iter().partition(|arg| {
            std::mem::replace(&mut wants_value, valued.contains(&arg.as_str()))
                || arg.starts_with('-')
        })
    }
}

/// As in POSIX `sh`, which runs package scripts: `**` is `*`, and braces are plain text.
fn expand(pattern: &str, dir: &Path) -> Vec<String> {
    let mut paths = vec![String::new()];
    for step in pattern.split_inclusive('/') {
        let name = step.trim_end_matches('/');
        let slash = &step[name.len()..];
        let plain = name.replace("**", "*").replace('{', "[{]").replace('}', "[}]");
        let glob = globset::Glob::new(&plain).ok().filter(|_| name.contains(['*', '?', '[']));
        let Some(matcher) = glob.map(|glob| glob.compile_matcher()) else {
            paths.iter_mut().for_each(|path| path.push_str(step));
            continue;
        };
        let matches = |parent: &String| {
            let entries = std::fs::read_dir(dir.join(parent)).into_iter().flatten().flatten();
            let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
            let visible = names.filter(|it| !it.starts_with('.') || name.starts_with('.'));
            let wanted = visible.filter(|it| matcher.is_match(it));
            wanted.map(|it| format!("{parent}{it}{slash}")).collect::<Vec<_>>()
        };
        paths = paths.iter().flat_map(matches).collect();
    }
    paths.retain(|path| dir.join(path).exists());
    paths.sort();
    paths
}
