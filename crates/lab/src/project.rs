//! Gives each source file to the runner that tests it: its own package's, or the nearest one above.

mod js;
mod python;
mod rust;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};

use crate::runner::{CommandRunner, Runner, Site, Target};
use crate::{Plan, RunnerKind, Settings, SourceFile};

pub(crate) struct Project<'a> {
    /// From the root, with `/`. Empty for the root itself.
    pub folder: String,
    pub kind: RunnerKind,
    pub runner: Box<dyn Runner + 'a>,
    pub targets: Vec<Target<'a>>,
}

pub(crate) struct Assignment<'a> {
    pub projects: Vec<Project<'a>>,
    /// Files with mutants, but no runner above them.
    pub orphans: Vec<&'a SourceFile>,
}

pub(crate) fn assign<'a>(plan: &'a Plan, settings: &'a Settings) -> Result<Assignment<'a>> {
    let mut homes = HashMap::new();
    let mut groups = BTreeMap::<(PathBuf, &str), (RunnerKind, Vec<Target<'a>>)>::new();
    let mut orphans = Vec::new();
    for file in &plan.files {
        let wanted = file.mutants.iter().filter(|mutant| mutant.mutation.ignored.is_none());
        let targets: Vec<Target<'a>> = wanted.map(|mutant| Target { file, mutant }).collect();
        if targets.is_empty() {
            continue;
        }
        let folder = Path::new(&file.path).parent().unwrap_or(Path::new(""));
        let key = (folder, file.language.as_str());
        let home = match homes.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(home(&plan.root, folder, &file.language, settings)?),
        };
        match home.clone() {
            Some((dir, kind)) => {
                groups.entry((dir, kind.name())).or_insert((kind, Vec::new())).1.extend(targets)
            }
            None => orphans.push(file),
        }
    }
    if let (true, Some(file)) = (groups.is_empty(), orphans.first()) {
        return Err(Error::input(
            format!("{}: found no test runner for this file", file.path),
            "Add the runner to the project's manifest, or set `runner` or `command` under [mutate] in incisor.toml.",
        ));
    }
    let projects = groups.into_iter().map(|((dir, _), (kind, targets))| {
        let site =
            Site { root: &plan.root, dir: plan.root.join(&dir).components().collect(), settings };
        Ok(Project {
            folder: dir.to_string_lossy().into(),
            kind,
            runner: runner(kind, site)?,
            targets,
        })
    });
    Ok(Assignment { projects: projects.collect::<Result<_>>()?, orphans })
}

/// The folder, from the root, whose runner tests the files of `folder` that are in `language`.
fn home(
    root: &Path,
    folder: &Path,
    language: &str,
    settings: &Settings,
) -> Result<Option<(PathBuf, RunnerKind)>> {
    use RunnerKind::{Cargo, Command, Pytest};
    // A configured runner speaks for its own language only.
    let (found, configured) = match (settings.runner, language) {
        (Some(Command), _) => (None, Some(Command)),
        (runner, "python") => (
            python::home(root, folder)?.map(|dir| (dir, Pytest)),
            runner.filter(|&kind| kind == Pytest),
        ),
        (_, "rust") => (rust::home(root, folder)?.map(|dir| (dir, Cargo)), None),
        (runner, _) => {
            let configured = runner.filter(|kind| ![Pytest, Cargo].contains(kind));
            (js::home(root, folder, configured)?, configured)
        }
    };
    Ok(found.or(configured.map(|kind| (PathBuf::new(), kind))))
}

fn runner<'a>(kind: RunnerKind, site: Site<'a>) -> Result<Box<dyn Runner + 'a>> {
    match (kind, &site.settings.command) {
        (RunnerKind::Command, Some(line)) => Ok(Box::new(CommandRunner { site, line })),
        (RunnerKind::Command, None) => Err(Error::input(
            "incisor.toml: runner = \"command\" needs a command",
            "Add `command = \"...\"` under [mutate].",
        )),
        (RunnerKind::Pytest, _) => python::runner(site),
        (RunnerKind::Cargo, _) => rust::runner(site),
        _ => js::runner(kind, site),
    }
}
