//! The languages that share a package manager and test runners, a file each.

pub(crate) mod javascript;
mod python;
mod rust;

use std::path::Path;

use incisor_syntax::Language;

use crate::layout::{Guess, Layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ecosystem {
    JavaScript,
    Python,
    Rust,
}

pub(crate) struct Facts {
    name: &'static str,
    /// The files that make a folder a package.
    manifests: &'static [&'static str],
    /// The files that tell how a folder is installed, each with its tool, the most telling first.
    managers: &'static [(&'static str, &'static str)],
    /// Other files that only the top of a project has.
    marks: &'static [&'static str],
    has_member: fn(&Path, &Path) -> bool,
    /// What a file seems to be by itself, whatever imports it.
    pub guess: fn(&Layout<'_>, &str) -> Guess,
}

impl Ecosystem {
    pub const ALL: [Self; 3] = [Self::JavaScript, Self::Python, Self::Rust];

    pub(crate) fn facts(self) -> &'static Facts {
        match self {
            Self::JavaScript => &javascript::FACTS,
            Self::Python => &python::FACTS,
            Self::Rust => &rust::FACTS,
        }
    }

    /// `None` for a file that holds no code that incisor knows.
    pub fn of(path: &str) -> Option<Self> {
        use Language::{JavaScript, Python, Rust, Svelte, TypeScript, Vue};
        Some(match Language::of(path)? {
            JavaScript | TypeScript | Vue | Svelte => Self::JavaScript,
            Python => Self::Python,
            Rust => Self::Rust,
        })
    }

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn manifests(self) -> &'static [&'static str] {
        self.facts().manifests
    }

    pub fn managers(self) -> &'static [(&'static str, &'static str)] {
        self.facts().managers
    }

    pub fn is_package(self, dir: &Path) -> bool {
        self.manifests().iter().any(|name| dir.join(name).is_file())
    }

    pub fn has_member(self, workspace: &Path, package: &Path) -> bool {
        (self.facts().has_member)(workspace, package)
    }

    /// Whether a file of this name shows that its folder is the top of such a project.
    pub(crate) fn is_marked_by(self, name: &str) -> bool {
        let facts = self.facts();
        facts.managers.iter().any(|(file, _)| *file == name) || facts.marks.contains(&name)
    }
}
