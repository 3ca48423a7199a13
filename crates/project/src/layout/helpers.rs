//! Code that helps to develop the project, and that no deployment runs: scripts, CI and test data.

use std::collections::HashSet;

use incisor_syntax::words;
use serde_json::Value;

use super::names::{among, import_word};
use super::{Layout, Role};
use crate::Ecosystem;
use crate::path::{ancestors, below, join, name, split};

/// At the top.
const FOLDERS: &str = "scripts script ci hack devtools dev-tools .github .gitlab .gitea .forgejo \
    .circleci .buildkite .woodpecker .husky .githooks .devcontainer .vscode .idea .storybook";
const CI_FILES: &str = ".gitlab-ci.yml .travis.yml .drone.yml .woodpecker.yml .cirrus.yml \
    appveyor.yml .appveyor.yml azure-pipelines.yml bitbucket-pipelines.yml .pre-commit-config.yaml";
/// The first word of a file that a test runner or a developer's tool loads.
const TOOLS: &str = "jest vitest karma playwright cypress wdio knexfile gulpfile gruntfile noxfile";
/// A script with one of these in its name sets up or changes a deployment.
const FOR_DEPLOYMENT: &str = "deploy prod production admin superuser entrypoint";
const FOR_TESTS: &str = "test tests testing e2e mock fake benchmark";
const TEST_DATA: &str = "seed seeds credentials fixture fixtures harness users accounts";
/// The scripts of a `package.json` that hosts run.
const STARTS: &str = "start prestart poststart serve";

/// Files that lie among helpers, and that the product runs all the same.
pub(super) struct Launched<'a>(HashSet<&'a str>);

impl<'a> Layout<'a> {
    /// Whether a file that [ships](Role::ships) is there for developers and CI alone.
    pub fn is_helper(&self, path: &str) -> bool {
        let launched = || self.launched.get_or_init(|| self.find_launched());
        is_test_data(path) || self.looks_like_helper(path) && !launched().0.contains(path)
    }

    fn looks_like_helper(&self, path: &str) -> bool {
        let (folder, file) = split(path);
        let in_folder = |folder: &str| {
            let (parent, name) = split(folder);
            among(FOLDERS, name) && self.is_top(parent)
        };
        let own = words(file);
        let is_tool = self.is_top(folder) && own.first().is_some_and(|word| among(TOOLS, word));
        let is_script = ancestors(path).any(in_folder)
            && (path.starts_with('.') || !own.iter().any(|word| among(FOR_DEPLOYMENT, word)));
        is_tool || is_script || among(CI_FILES, file)
    }

    /// What the application imports, a package offers, a page loads, or a server starts with.
    fn find_launched(&self) -> Launched<'a> {
        let (suspects, others): (Vec<_>, Vec<_>) =
            self.files.all().partition(|path| self.looks_like_helper(path));
        let commands = self.launch_commands(&others);
        let published = self.graph.entry_points();
        let is_started = |path: &&str| {
            let mut tops = ancestors(path).filter(|folder| self.is_top(folder));
            published.contains(path)
                || tops.any(|top| below(path, top).is_some_and(|rest| commands.contains(rest)))
        };
        let started: Vec<&str> = suspects.iter().copied().filter(is_started).collect();
        // From outside, an import of one has to spell its folder.
        let word = |path: &'a str| {
            let folder = path.split('/').find(|folder| among(FOLDERS, folder));
            folder.map_or_else(|| import_word(path), |it| it.trim_start_matches('.').into())
        };
        let code = suspects.iter().filter(|path| Ecosystem::of(path).is_some());
        let words: Vec<_> = code.map(|path| (*path, word(path))).collect();
        let wanted = words.iter().map(|(path, word)| (*path, word.as_str())).collect();
        let is_source =
            |path: &&str| Ecosystem::of(path).is_some() && self.role(path) == Role::Source;
        let mut all = self.reached(others.into_iter().filter(is_source).collect(), &wanted);
        let mut pending = started;
        while let Some(path) = pending.pop() {
            if all.insert(path) {
                let imported = self.graph.imports(path).into_iter();
                pending.extend(imported.filter(|it| wanted.contains_key(it)));
            }
        }
        Launched(all)
    }

    /// The text that names what is run in a deployment.
    fn launch_commands(&self, paths: &[&str]) -> String {
        let mut commands = String::new();
        for path in paths {
            let file = name(path).to_ascii_lowercase();
            let is_image = file.contains("dockerfile");
            let is_page = file.ends_with(".html");
            let is_launcher = file == "procfile" || file.contains("entrypoint");
            if (is_image || is_page || is_launcher) && self.role(path).ships() {
                let starts = |line: &&str| {
                    is_launcher
                        || is_page && line.contains("<script")
                        || ["CMD", "ENTRYPOINT"].iter().any(|word| line.starts_with(word))
                };
                commands.extend(self.text(path).lines().filter(starts).flat_map(|it| [it, "\n"]));
            }
        }
        for folder in self.holding("package.json") {
            let manifest = serde_json::from_str::<Value>(self.text(&join(folder, "package.json")));
            let manifest = manifest.unwrap_or_default();
            let mut scripts = Vec::from_iter(manifest["scripts"].as_object().into_iter().flatten());
            loop {
                let is_letter = |it: char| it.is_alphanumeric() || "-_:./".contains(it);
                let is_run = |script: &str| {
                    among(STARTS, script)
                        || commands.split(|it| !is_letter(it)).any(|it| it == script)
                };
                let Some(at) = scripts.iter().position(|(script, _)| is_run(script)) else { break };
                commands.extend([scripts.swap_remove(at).1.as_str().unwrap_or_default(), "\n"]);
            }
        }
        commands
    }
}

/// As `test-db-credentials.ts` is, even where a test mode of the application imports it.
fn is_test_data(path: &str) -> bool {
    let own = words(name(path));
    [FOR_TESTS, TEST_DATA].iter().all(|list| own.iter().any(|word| among(list, word)))
}
