//! What each file of a project is for: first by its name and text, then by who imports it.

mod helpers;
pub(crate) mod names;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::path::{ancestors, join, split};
use crate::{Ecosystem, Files, Graph};

const CELL_LABEL: &str = "canonical.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Source,
    Test,
    /// Not a test itself, but in a folder of tests.
    AmongTests,
    /// Fixtures, mocks and set-up.
    TestSupport,
    /// Config, packaging and the scripts that maintain the project.
    Tooling,
    Migration,
    /// Written by a tool, and part of the product.
    Generated,
    /// Made by a build, from source that is here too.
    Built,
    Vendored,
    /// Code only once a server has filled it in.
    Template,
    /// Examples, documentation and benchmarks.
    Example,
}

impl Role {
    /// Whether it is the project's own, and runs outside tests.
    pub fn ships(self) -> bool {
        matches!(self, Self::Source | Self::Tooling | Self::Migration | Self::Generated)
    }

    /// For a count of files: "3 of tests".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Test | Self::AmongTests => "of tests",
            Self::TestSupport => "of test support",
            Self::Tooling => "of config and tooling",
            Self::Migration => "of migrations",
            Self::Generated => "generated",
            Self::Built => "of build output",
            Self::Vendored => "vendored",
            Self::Template => "of templates",
            Self::Example => "of examples and benchmarks",
        }
    }
}

/// What a file seems to be by itself. The word is one that any import of it has to spell.
pub(crate) enum Guess {
    Sure(Role),
    /// It is source after all if the application imports it.
    UnlessImported(Role, String),
    /// It is source, unless tests are all that import it.
    Suspect(String),
}

pub struct Layout<'a> {
    pub(crate) files: &'a Files,
    pub(crate) graph: Graph<'a>,
    /// The root, and each folder with a manifest or a lockfile.
    tops: HashSet<&'a str>,
    /// The folders that hold a file of each name.
    holders: HashMap<&'a str, Vec<&'a str>>,
    /// By folder, what the configs of JavaScript runners list as test files.
    test_patterns: RefCell<HashMap<String, Rc<[String]>>>,
    /// The folders that are cells of a corpus.
    cells: HashSet<&'a str>,
    importers: OnceCell<Importers<'a>>,
    launched: OnceCell<helpers::Launched<'a>>,
}

/// Of the files whose role depends on it, those that the application and the tests reach.
struct Importers<'a> {
    application: HashSet<&'a str>,
    tests: HashSet<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn new(files: &'a Files) -> Self {
        let (mut tops, mut holders) = (HashSet::from([""]), HashMap::<_, Vec<_>>::new());
        for (folder, name) in files.all().map(split) {
            holders.entry(name).or_default().push(folder);
            let is_module = name.ends_with(".py") && files.has(&join(folder, "__init__.py"));
            let is_mark = name == "go.mod" || Ecosystem::ALL.iter().any(|it| it.is_marked_by(name));
            if is_mark && !is_module {
                tops.insert(folder);
            }
        }
        let labelled = holders.get(CELL_LABEL).into_iter().flatten().copied();
        let cells = labelled.filter(|folder| is_cell(files, folder)).collect();
        let (graph, (test_patterns, importers, launched)) =
            (Graph::new(files, &[]), Default::default());
        Self { files, graph, tops, holders, test_patterns, cells, importers, launched }
    }

    /// For a file of any kind, code or not.
    pub fn role(&self, path: &str) -> Role {
        let importers = || self.importers.get_or_init(|| self.find_importers());
        match self.guess(path) {
            Guess::Sure(role) => role,
            _ if Ecosystem::of(path).is_some() && importers().application.contains(path) => {
                Role::Source
            }
            Guess::UnlessImported(role, _) => role,
            Guess::Suspect(_) if importers().tests.contains(path) => Role::TestSupport,
            Guess::Suspect(_) => Role::Source,
        }
    }

    /// Whether the project has a manifest or a test in that ecosystem.
    pub fn uses(&self, ecosystem: Ecosystem) -> bool {
        let is_own = |folder: &&str| self.role(&join(folder, "-")).ships();
        let is_test = |path: &str| matches!(self.role(path), Role::Test | Role::AmongTests);
        (self.holders.iter())
            .any(|(name, folders)| ecosystem.is_marked_by(name) && folders.iter().any(is_own))
            || self.files.all().any(|it| Ecosystem::of(it) == Some(ecosystem) && is_test(it))
    }

    /// The outermost folders with a project of that ecosystem, each with the tool that installs it.
    pub fn installations(&self, ecosystem: Ecosystem) -> Vec<(&'a str, &'static str)> {
        let mut found: Vec<(&str, &str)> = Vec::new();
        for (name, manager) in ecosystem.managers() {
            let own = self.holding(name).filter(|it| self.role(&join(it, "-")) == Role::Source);
            found.extend(own.map(|folder| (folder, *manager)));
        }
        let folders: HashSet<_> = found.iter().map(|(folder, _)| *folder).collect();
        found.retain(|(it, _)| it.is_empty() || !ancestors(it).any(|up| folders.contains(up)));
        found.sort_by_key(|(folder, _)| *folder);
        found.dedup_by_key(|(folder, _)| *folder);
        found
    }

    pub(crate) fn is_top(&self, folder: &str) -> bool {
        self.tops.contains(folder)
    }

    /// The folders that hold a file of this name.
    pub(crate) fn holding(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.holders.get(name).into_iter().flatten().copied()
    }

    pub(crate) fn test_patterns(
        &self,
        folder: &str,
        read: impl Fn() -> Vec<String>,
    ) -> Rc<[String]> {
        self.test_patterns
            .borrow_mut()
            .entry(folder.into())
            .or_insert_with(|| read().into())
            .clone()
    }

    /// Empty for a file that cannot be read, which whoever needs its text reports.
    pub(crate) fn text(&self, path: &str) -> &'a str {
        self.files.text(path).unwrap_or_default()
    }

    fn guess(&self, path: &str) -> Guess {
        match Ecosystem::of(path) {
            Some(ecosystem) => (ecosystem.facts().guess)(self, path),
            None => names::of_any_file(self, path).unwrap_or(Guess::Sure(Role::Source)),
        }
    }

    fn find_importers(&self) -> Importers<'a> {
        let (mut source, mut tests, mut open) = (Vec::new(), Vec::new(), HashMap::new());
        for path in self.files.all().filter(|path| Ecosystem::of(path).is_some()) {
            match self.guess(path) {
                Guess::Sure(Role::Source) => source.push(path),
                Guess::Sure(Role::Test | Role::AmongTests | Role::TestSupport) => tests.push(path),
                Guess::Sure(_) => {}
                Guess::UnlessImported(role, word) => {
                    tests.extend(matches!(role, Role::Test | Role::AmongTests).then_some(path));
                    open.insert(path, (word, false));
                }
                Guess::Suspect(word) => _ = open.insert(path, (word, true)),
            }
        }
        let published = self.graph.entry_points().into_iter().filter(|it| open.contains_key(it));
        let published: HashSet<&str> = published.collect();
        source.extend(&published);
        let every = open.iter().map(|(path, (word, _))| (*path, &**word)).collect();
        let suspects = open.iter().filter(|(_, it)| it.1).map(|(path, it)| (*path, &*it.0));
        Importers {
            application: &self.reached(source, &every) | &published,
            tests: self.reached(tests, &suspects.collect()),
        }
    }

    /// Those of `wanted` that `starts` import, directly or through one another. Only a file that
    /// spells one of their words is parsed.
    fn reached(&self, starts: Vec<&'a str>, wanted: &HashMap<&str, &str>) -> HashSet<&'a str> {
        let words: HashSet<&str> = wanted.values().copied().collect();
        let is_letter = |it: char| it.is_alphanumeric() || "_-".contains(it);
        let spells = |path: &&str| {
            !words.is_empty()
                && self.text(path).split(|it| !is_letter(it)).any(|word| words.contains(word))
        };
        let mut pending: Vec<&str> = starts.into_iter().filter(spells).collect();
        let mut reached = HashSet::new();
        while let Some(path) = pending.pop() {
            let imported = self.graph.imports(path).into_iter();
            pending.extend(imported.filter(|it| wanted.contains_key(it) && reached.insert(*it)));
        }
        reached
    }
}

/// Other tools have files of that name. A cell's gives its class and its band.
fn is_cell(files: &Files, folder: &str) -> bool {
    let text = files.text(&join(folder, CELL_LABEL)).unwrap_or_default();
    let label: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    label["class"].is_string()
        && serde_json::from_value::<incisor_model::Band>(label["band"].clone()).is_ok()
}
