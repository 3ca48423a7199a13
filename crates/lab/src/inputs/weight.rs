//! Which of a project's files could have a bearing on a result. In doubt, a file has.

use std::collections::HashSet;

use incisor_model::among;
use incisor_project::path::{ancestors, join, split};
use incisor_project::{Ecosystem, Files, Layout, Role};

use super::Purpose;

/// How the names of files start that are about the project, wherever they are.
const NOTES: &str = "readme changelog changes history license licence copying notice authors \
    contributing code_of_conduct codeowners security";
/// Extensions of what tests have no use for, unless it lies among them or beside the code.
const PROSE: &str = "md mdx markdown rst adoc txt pdf png jpg jpeg gif svg webp ico out err";
/// Names of files and folders that serve git, an editor or a CI service.
const HOUSEKEEPING: &str = ".github .gitlab .gitlab-ci.yml .circleci .buildkite .travis.yml .vscode \
    .idea .devcontainer .husky .changeset .gitignore .gitattributes .editorconfig .mailmap \
    .pre-commit-config.yaml";
const SETTINGS: &str = "cfg conf ini toml yaml yml";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// Code, or a part of the tests.
    Code,
    /// It counts, unless incisor wrote it.
    Data,
    /// Untracked, and perhaps left by an install, a build or a redirection.
    Stray,
    None,
}

pub struct Scales<'a> {
    layout: &'a Layout<'a>,
    tracked: &'a HashSet<String>,
    purpose: Purpose,
    /// The folders that hold code, other than the top of a package.
    code_folders: HashSet<&'a str>,
}

impl<'a> Scales<'a> {
    pub fn new(
        files: &'a Files,
        layout: &'a Layout<'a>,
        tracked: &'a HashSet<String>,
        purpose: Purpose,
    ) -> Self {
        let code = files.all().filter(|path| Ecosystem::of(path).is_some());
        let mut code_folders: HashSet<_> = code.map(|path| split(path).0).collect();
        code_folders
            .retain(|it| !it.is_empty() && !manifests().any(|name| files.has(&join(it, name))));
        Self { layout, tracked, purpose, code_folders }
    }

    pub fn weigh(&self, path: &str) -> Weight {
        let (folder, is_tracked) = (split(path).0, self.tracked.contains(path));
        if Ecosystem::of(path).is_some() {
            // The folder's role needs no file to be read.
            let is_made =
                || matches!(self.layout.role(&join(folder, "-")), Role::Built | Role::Vendored);
            return if is_tracked || !is_made() { Weight::Code } else { Weight::Stray };
        }
        let name = split(path).1.to_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let is_prose = among(PROSE, extension) && !name.contains("requirements");
        let is_note = (is_prose || extension.is_empty())
            && among(NOTES, stem.split(['-', '.']).next().unwrap_or(stem));
        let role = self.layout.role(path);
        if is_note || folder.ends_with(".egg-info") || extension == "log" && !is_tracked {
            return Weight::None;
        }
        if matches!(role, Role::Test | Role::AmongTests | Role::TestSupport) {
            return Weight::Code;
        }
        let is_housekeeping = path.split('/').any(|part| among(HOUSEKEEPING, part));
        if role == Role::Example || is_housekeeping && self.purpose == Purpose::Tests {
            return Weight::None;
        }
        let is_beside_code =
            role == Role::Source && ancestors(path).any(|it| self.code_folders.contains(it));
        if is_prose && !is_beside_code {
            Weight::None
        } else if is_tracked || is_beside_code || role.ships() && self.is_setting(&name, extension)
        {
            Weight::Data
        } else {
            Weight::Stray
        }
    }

    fn is_setting(&self, name: &str, extension: &str) -> bool {
        let is_secret = name.starts_with(".env") || among("pem key", extension);
        manifests().any(|it| it == name)
            || among(SETTINGS, extension) && !name.contains("lock")
            || ["tsconfig", ".mocharc", ".babelrc", "jest.config"]
                .iter()
                .any(|it| name.starts_with(it))
            || is_secret && self.purpose == Purpose::Scan
    }
}

fn manifests() -> impl Iterator<Item = &'static str> {
    Ecosystem::ALL.into_iter().flat_map(|it| it.manifests().iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_tests_data_and_settings_count_and_prose_and_leftovers_do_not() {
        // A `?` marks a file that git does not track.
        let expected = [
            (Weight::Code, "src/a.js ?src/new.js dist/kept.js test/cases.json ?test/golden.txt"),
            (
                Weight::Data,
                "package.json rules.json src/mail.txt ?src/data/new.json ?pytest.ini requirements.txt",
            ),
            (Weight::Stray, "?out.json ?package-lock.json ?dist/a.js ?reports/junit.xml"),
            (
                Weight::None,
                "README.md LICENSE-MIT src/README.md docs/a.html notes.txt ?src/run.log .github/ci.yml",
            ),
        ];
        let words =
            || expected.iter().flat_map(|(weight, it)| it.split(' ').map(|it| (*weight, it)));
        let paths = words().map(|(_, it)| it.trim_start_matches('?').to_owned());
        let files = Files::new("/dev/null".as_ref(), paths);
        let tracked = words().map(|(_, it)| it.to_owned()).collect();
        let layout = Layout::new(&files);
        let scales = |purpose| Scales::new(&files, &layout, &tracked, purpose);
        for (weight, path) in words() {
            assert_eq!(
                scales(Purpose::Tests).weigh(path.trim_start_matches('?')),
                weight,
                "{path}"
            );
        }
        assert_eq!(scales(Purpose::Scan).weigh(".github/ci.yml"), Weight::Data);
    }
}
