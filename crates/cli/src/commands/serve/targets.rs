//! The files, ranges or mutants that a request is about.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use incisor_lab::{Plan, Settings, plan, plan_files, source_paths};
use incisor_model::{Location, Mutant, Result, Selection};
use incisor_project::path::below;
use serde::Deserialize;

use crate::project::Project;

/// With neither, the whole project.
#[derive(Clone, Default, Deserialize)]
pub struct Targets {
    files: Option<Vec<FileRange>>,
    mutants: Option<BTreeMap<String, NamedMutants>>,
}

#[derive(Clone, Deserialize)]
struct FileRange {
    path: String,
    range: Option<Location>,
}

#[derive(Clone, Deserialize)]
struct NamedMutants {
    mutants: Vec<NamedMutant>,
}

#[derive(Clone, Deserialize)]
struct NamedMutant {
    id: String,
}

enum Part<'a> {
    Whole,
    Range(Location),
    Named(&'a [NamedMutant]),
}

impl Targets {
    /// Whether it is about single mutants, rather than whole files.
    pub fn is_narrow(&self) -> bool {
        self.parts().is_some_and(|parts| !parts.iter().any(|it| matches!(it.1, Part::Whole)))
    }

    /// Also gives the source files that were asked for whole. What is no source is passed over.
    pub fn plan(&self, project: &Project, settings: &Settings) -> Result<(Plan, BTreeSet<String>)> {
        let root = &project.root;
        let Some(parts) = self.parts() else {
            return Ok((plan(root, root, &[], settings, &mut drop)?, BTreeSet::new()));
        };
        let found =
            parts.into_iter().filter_map(|(path, part)| Some((from_root(project, path)?, part)));
        let parts = Vec::from_iter(found);
        let parts_of = |file: &str| {
            let holding =
                parts.iter().filter(|(path, _)| file == path || below(file, path).is_some());
            Vec::from_iter(holding.map(|it| &it.1))
        };
        let mut paths = source_paths(root, settings)?;
        paths.retain(|path| !parts_of(path).is_empty());
        let mut plan = plan_files(root, paths.iter().map(String::as_str), settings);
        plan.keep(Selection::Named, |path, mutant| {
            parts_of(path).iter().any(|it| it.holds(mutant))
        });
        paths.retain(|path| parts_of(path).iter().any(|it| matches!(it, Part::Whole)));
        Ok((plan, paths))
    }

    fn parts(&self) -> Option<Vec<(&str, Part<'_>)>> {
        if let Some(files) = &self.mutants {
            return Some(
                files.iter().map(|(path, it)| (&**path, Part::Named(&it.mutants))).collect(),
            );
        }
        let files = self.files.as_ref()?.iter();
        Some(files.map(|it| (&*it.path, it.range.map_or(Part::Whole, Part::Range))).collect())
    }
}

impl Part<'_> {
    fn holds(&self, mutant: &Mutant) -> bool {
        match self {
            Self::Whole => true,
            Self::Range(it) => it.start <= mutant.location.start && mutant.location.end <= it.end,
            Self::Named(named) => named.iter().any(|it| it.id == mutant.id),
        }
    }
}

/// The plug-in starts a path from its workspace, which may lie above the server's folder.
fn from_root(project: &Project, path: &str) -> Option<String> {
    let real = project.cwd.ancestors().find_map(|folder| folder.join(path).canonicalize().ok())?;
    let is_above = project.root.starts_with(&real);
    let inside = real.strip_prefix(&project.root).ok().or(is_above.then_some(Path::new("")))?;
    Some(inside.to_string_lossy().into())
}

/// A path of the project as results have it: from the server's folder.
pub fn for_client(project: &Project, path: &str) -> String {
    let full = project.root.join(path);
    let mut folders = project.cwd.ancestors().enumerate();
    let found = folders.find_map(|(up, folder)| Some((up, full.strip_prefix(folder).ok()?)));
    found.map_or(path.into(), |(up, rest)| format!("{}{}", "../".repeat(up), rest.display()))
}
