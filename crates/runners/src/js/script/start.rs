//! How a program of a package script was really started.

use std::path::{Path, PathBuf};

/// Node's flags whose value may be the next word.
pub(crate) const VALUED_NODE_FLAGS: &[&str] = &[
    "--conditions",
    "-C",
    "--disable-warning",
    "--env-file",
    "--env-file-if-exists",
    "--eval",
    "-e",
    "--experimental-loader",
    "--import",
    "--loader",
    "--print",
    "-p",
    "--require",
    "-r",
    "--test-concurrency",
    "--test-coverage-branches",
    "--test-coverage-exclude",
    "--test-coverage-functions",
    "--test-coverage-include",
    "--test-coverage-lines",
    "--test-global-setup",
    "--test-isolation",
    "--test-name-pattern",
    "--test-reporter",
    "--test-reporter-destination",
    "--test-shard",
    "--test-skip-pattern",
    "--test-timeout",
];

/// Paths are as the copy's processes see them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Start {
    /// `node`, `bun`, `sh` or `bash`.
    pub name: String,
    /// Where that program really is.
    pub program: PathBuf,
    pub dir: PathBuf,
    pub words: Vec<String>,
    pub env: Vec<(String, String)>,
}

impl Start {
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.env.iter().find(|(other, _)| other == name).map(|(_, value)| &**value)
    }

    /// The words that Node itself takes.
    pub fn node_flags(&self) -> &[String] {
        let mut wants_value = false;
        let is_flag = |word: &&String| {
            std::mem::replace(&mut wants_value, VALUED_NODE_FLAGS.contains(&word.as_str()))
                || word.starts_with('-')
        };
        &self.words[..self.words.iter().take_while(is_flag).count()]
    }

    /// The file that Node is to run.
    pub fn entry(&self) -> Option<PathBuf> {
        let word = self.words.get(self.node_flags().len()).filter(|_| self.name == "node")?;
        Some(self.dir.join(word))
    }

    /// What that file is given.
    pub fn args(&self) -> &[String] {
        self.words.get(self.node_flags().len() + 1..).unwrap_or_default()
    }

    /// The name of the installed command that this is, such as `tsc`. `None` for other files.
    pub fn tool(&self) -> Option<String> {
        const ANY_PACKAGE: [&str; 7] = ["bin", "cli", "cmd", "index", "main", "run", "test"];
        let entry = self.entry()?;
        let stem = entry.file_stem()?.to_str()?;
        // pnpm's commands lead out of `.bin` with `..`.
        let path = incisor_project::path::join("", entry.to_str()?);
        let parts: Vec<&str> = path.split('/').collect();
        let installed = parts.iter().rposition(|part| *part == "node_modules");
        let package =
            installed.and_then(|at| parts[at + 1..].iter().find(|it| !it.starts_with('@')));
        let name = match package {
            Some(&package) if package != ".bin" && ANY_PACKAGE.contains(&stem) => package,
            Some(_) => stem,
            None if self.is_on_path(&entry) => stem,
            // As Yarn keeps itself in a project: `yarn-4.9.2.cjs`.
            None if entry.parent()?.ends_with(".yarn/releases") => "yarn",
            None => return None,
        };
        Some(name.trim_end_matches("-cli").into())
    }

    fn is_on_path(&self, file: &Path) -> bool {
        let path = self.variable("PATH").unwrap_or_default();
        std::env::split_paths(path).any(|folder| Some(&*folder) == file.parent())
    }
}

#[cfg(test)]
impl Start {
    /// A command line with no quotes, started in `/app`. Words with `=` before it are variables.
    pub fn of(line: &str) -> Self {
        let mut words: Vec<String> = line.split(' ').map(String::from).collect();
        let given = words.iter().take_while(|word| word.contains('=')).count();
        let pair = |word: String| word.split_once('=').map(|(a, b)| (a.into(), b.into()));
        let env = words.drain(..given).filter_map(pair).collect();
        Self { name: words.remove(0), dir: "/app".into(), words, env, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_has_one_name_however_it_was_installed() {
        for (line, tool) in [
            ("node /app/node_modules/.bin/jest a", Some("jest")),
            ("node -r x --expose-gc node_modules/jest/bin/jest.js a", Some("jest")),
            ("node /app/node_modules/.bin/../typescript/bin/tsc a", Some("tsc")),
            ("node /app/node_modules/.bin/../ava/entrypoints/cli.mjs a", Some("ava")),
            ("node /c/x.zip/node_modules/@vitest/eslint/dist/cli.js a", Some("eslint")),
            ("PATH=/usr/bin node /usr/bin/npm a", Some("npm")),
            ("node /lib/node_modules/npm/bin/npm-cli.js a", Some("npm")),
            ("node scripts/jest.js a", None),
        ] {
            let start = Start::of(line);
            assert_eq!((start.tool().as_deref(), start.args()), (tool, &["a".to_owned()][..]));
        }
    }
}
