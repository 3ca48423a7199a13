//! Which environment variables a verdict rests on. No one can see a program read one, so all do,
//! but for the values of those that change by themselves and that the project never names.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use incisor_model::among;
use rayon::prelude::*;

use crate::code::code_in;

/// The shell's own notes, and those that incisor sets anew for the tests.
const UNSEEN: [&str; 5] = ["_", "OLDPWD", "PWD", "SHLVL", "TMPDIR"];
/// They differ between two terminals or two CI jobs.
const PASSING: &str = "COLUMNS LINES TERM COLORTERM HOSTNAME WINDOWID STY TMUX TMUX_PANE \
    DBUS_SESSION_BUS_ADDRESS INVOCATION_ID JOURNAL_STREAM MEMORY_PRESSURE_WATCH SYSTEMD_EXEC_PID ImageVersion";
/// They are empty but in a pull request, which should reuse the verdicts of its base branch.
const OF_PULL_REQUESTS: &str = "GITHUB_BASE_REF GITHUB_HEAD_REF";
const PASSING_PREFIXES: &str = "ACTIONS_ BUILDKITE_ CIRCLE_ CI_ GITHUB_ ITERM_ KITTY_ RUNNER_ \
    SLURM_ SSH_ TERM_ VSCODE_ WEZTERM_ XDG_SESSION_";
/// What starts the tests, and is not run by them.
const CI_SETTINGS: [&str; 4] = [".buildkite/", ".circleci/", ".github/workflows/", ".gitlab-ci"];

fn is_passing(name: &str) -> bool {
    among(PASSING, name) || PASSING_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
}

/// The passing variables that these files name. One that ends in `_` is the start of a name.
pub(super) fn named_in(root: &Path, files: &[&String]) -> HashSet<String> {
    let names = |file: &&String| {
        let is_for_ci = CI_SETTINGS.iter().any(|start| file.starts_with(start));
        let code = (!is_for_ci).then(|| code_in(&root.join(file))).flatten().unwrap_or_default();
        let words = code.split(|it: char| !matches!(it, 'A'..='Z' | '0'..='9' | '_'));
        Vec::from_iter(words.filter(|it| it.len() > 2 && is_passing(it)).map(String::from))
    };
    files.par_iter().flat_map_iter(names).collect()
}

/// The name, with the value or only with whether that is empty.
pub(super) fn what_counts(
    (name, value): (OsString, OsString),
    named: &HashSet<String>,
) -> Option<(OsString, OsString)> {
    let text = name.to_string_lossy();
    let is_named = |it: &String| *it == text || (it.ends_with('_') && text.starts_with(it));
    let is_set = !value.is_empty() || among(OF_PULL_REQUESTS, &text);
    let is_ignored = is_passing(&text) && is_set && !named.iter().any(is_named);
    let value = if is_ignored { "set".into() } else { value };
    (!UNSEEN.contains(&&*text)).then_some((name, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passing_variable_counts_by_its_value_only_where_code_names_it() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            ("a.test.js", "skip: !process.env.GITHUB_TOKEN, env[`CI_${name}`], 'SIGTERM'"),
            ("notes.md", "GITHUB_SHA"),
            (".gitlab-ci.yml", "$GITHUB_SHA"),
        ];
        for (name, text) in files {
            std::fs::write(root.path().join(name), text).unwrap();
        }
        let named = named_in(root.path(), &files.map(|it| it.0.to_owned()).each_ref());
        let counts = |name: &str, value: &str| what_counts((name.into(), value.into()), &named);
        for name in ["GITHUB_TOKEN", "CI_JOB_ID", "DATABASE_URL"] {
            assert_ne!(counts(name, "one"), counts(name, "other"), "{name}");
        }
        for name in ["GITHUB_SHA", "TERM"] {
            assert_eq!(counts(name, "one"), counts(name, "other"), "{name}");
            assert!(counts(name, "one").is_some() && counts(name, "one") != counts(name, ""));
        }
        assert_eq!(counts("GITHUB_BASE_REF", "main"), counts("GITHUB_BASE_REF", ""));
        assert_eq!(counts("OLDPWD", "/"), None);
    }

    #[test]
    fn a_name_counts_whole_unless_it_ends_in_an_underscore() {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("a.sh"), "$GITHUB_RUN $STY $CI $PATH $RUNNER_2").unwrap();
        let named = named_in(root.path(), &[&"a.sh".to_owned()]);
        assert_eq!(named, ["GITHUB_RUN", "STY", "RUNNER_2"].map(String::from).into());
        let value = |name: &str| what_counts((name.into(), "7".into()), &named).unwrap().1;
        assert_eq!(["GITHUB_RUN", "GITHUB_RUN_ID", "RUNNER_OS"].map(value), ["7", "set", "set"]);
    }
}
