//! Gives each source file to the runner that tests it: its own package's, or the nearest one above.

mod js;
mod python;
mod rust;

use std::cell::LazyCell;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};
use incisor_syntax::Language;

use crate::runner::{CommandRunner, Runner, Site, Target, TestCommand, pytest};
use crate::{Plan, RunnerKind, Settings, SourceFile};

pub(crate) struct Project<'a> {
    /// From the root, with `/`. Empty for the root itself.
    pub folder: String,
    pub kind: RunnerKind,
    pub runner: Box<dyn Runner + 'a>,
    pub targets: Vec<Target<'a>>,
    pub notice: Option<String>,
}

/// Where a file's tests run, from the root, and what runs them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Home {
    dir: PathBuf,
    tester: Tester,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Tester {
    Known(RunnerKind),
    Script(String),
    Django,
}

pub(crate) struct Assignment<'a> {
    pub projects: Vec<Project<'a>>,
    /// Files with mutants, but no runner above them.
    pub orphans: Vec<&'a SourceFile>,
}

pub(crate) fn assign<'a>(plan: &'a Plan, settings: &'a Settings) -> Result<Assignment<'a>> {
    let mut homes = HashMap::new();
    let shows_pytest = LazyCell::new(|| python::shows_pytest(&plan.root, &settings.runner_args));
    let mut groups = BTreeMap::<Home, Vec<Target<'a>>>::new();
    let mut orphans = Vec::new();
    let all = plan
        .files
        .iter()
        .flat_map(|file| file.mutants.iter().map(move |mutant| Target { file, mutant }));
    for target in all.filter(|it| it.mutant.mutation.ignored.is_none() && !it.mutant.is_invalid()) {
        // The tests that a mutant names tell its project better than its file, which may be any.
        let path = target.tests().first().unwrap_or(&target.file.path);
        let key = (
            Path::new(path).parent().unwrap_or(Path::new("")),
            Language::of(path).map(Language::name),
        );
        let home = match homes.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(any_home(&plan.root, key.0, key.1, settings, &|| *shows_pytest)?)
            }
        };
        match home.clone() {
            Some(home) => groups.entry(home).or_default().push(target),
            None => orphans.push(target.file),
        }
    }
    orphans.dedup_by_key(|file| &file.path);
    if let (true, Some(file)) = (groups.is_empty(), orphans.first()) {
        return Err(Error::input(
            format!("{}: found no test runner for this file", file.path),
            "Add the runner to the project's manifest, or set `runner` or `command` under [mutate] in incisor.toml.",
        ));
    }
    let projects = groups.into_iter().map(|(Home { dir, tester }, targets)| {
        let site =
            Site { root: &plan.root, dir: plan.root.join(&dir).components().collect(), settings };
        let (kind, shown) = match &tester {
            Tester::Known(kind) => (*kind, None),
            Tester::Script(line) => (RunnerKind::Command, Some(line.as_str())),
            Tester::Django => (RunnerKind::Command, Some("manage.py test")),
        };
        let notice = shown.map(|line| {
            format!("Running `{line}` whole for each mutant, as the fast engine does not know this runner. To use another command, set `command` in incisor.toml.")
        });
        let folder = dir.to_string_lossy().into();
        Ok(Project { folder, kind, runner: runner(tester, site)?, targets, notice })
    });
    Ok(Assignment { projects: projects.collect::<Result<_>>()?, orphans })
}

/// A file in no language of ours goes to the nearest runner of any.
fn any_home(
    root: &Path,
    folder: &Path,
    language: Option<&str>,
    settings: &Settings,
    shows_pytest: &dyn Fn() -> bool,
) -> Result<Option<Home>> {
    let languages =
        language.map_or(vec!["javascript", "python", "rust"], |language| vec![language]);
    let homes =
        languages.into_iter().map(|language| home(root, folder, language, settings, shows_pytest));
    let homes: Vec<_> = homes.collect::<Result<_>>()?;
    let rank = |Home { dir, tester }: &Home| {
        let is_configured = settings.runner.map(Tester::Known).as_ref() == Some(tester);
        (is_configured, !matches!(tester, Tester::Script(_)), dir.components().count())
    };
    Ok(homes.into_iter().flatten().rev().max_by_key(rank))
}

/// The folder, from the root, whose runner tests the files of `folder` that are in `language`.
fn home(
    root: &Path,
    folder: &Path,
    language: &str,
    settings: &Settings,
    shows_pytest: &dyn Fn() -> bool,
) -> Result<Option<Home>> {
    use RunnerKind::{Cargo, Command, Pytest};
    if language == "python"
        && !matches!(settings.runner, Some(Command | Pytest))
        && let Some(dir) = python::django_home(root, folder)
        && !shows_pytest()
    {
        return Ok(Some(Home { dir, tester: Tester::Django }));
    }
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
    match found.or(configured.map(|kind| (PathBuf::new(), kind))) {
        Some((dir, kind)) => Ok(Some(Home { dir, tester: Tester::Known(kind) })),
        None if ["python", "rust"].contains(&language) => Ok(None),
        None => Ok(js::test_script(root, folder)?
            .map(|(dir, line)| Home { dir, tester: Tester::Script(line) })),
    }
}

fn runner<'a>(tester: Tester, site: Site<'a>) -> Result<Box<dyn Runner + 'a>> {
    let command = match (tester, &site.settings.command) {
        (Tester::Script(line), _) => TestCommand::Line(line),
        (Tester::Django, _) => TestCommand::Django(pytest::interpreter::find(&site)?),
        (Tester::Known(RunnerKind::Command), Some(line)) => TestCommand::Line(line.clone()),
        (Tester::Known(RunnerKind::Command), None) => {
            return Err(Error::input(
                "incisor.toml: runner = \"command\" needs a command",
                "Add `command = \"...\"` under [mutate].",
            ));
        }
        (Tester::Known(RunnerKind::Pytest), _) => return python::runner(site),
        (Tester::Known(RunnerKind::Cargo), _) => return rust::runner(site),
        (Tester::Known(kind), _) => return js::runner(kind, site),
    };
    Ok(Box::new(CommandRunner { site, command }))
}
