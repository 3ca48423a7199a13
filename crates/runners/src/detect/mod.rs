//! Gives each source file to the runner that tests it: its own package's, or the nearest one above.

mod python;
mod rust;

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};
use incisor_protocol::{Runner, SourceFile, Target};

use crate::factory::{Ecosystem, Source};
use crate::process::ProjectFolder;
use crate::{Options, RunnerKind, js};

pub struct Project<'a> {
    /// From the root, with `/`. Empty for the root itself.
    pub folder: String,
    /// Those that hold for its files.
    pub options: &'a Options,
    pub runner: Box<dyn Runner + 'a>,
    pub targets: Vec<Target<'a>>,
}

pub struct Assignment<'a> {
    pub projects: Vec<Project<'a>>,
    /// Files with mutants, but no runner above them.
    pub orphans: Vec<&'a SourceFile>,
}

/// Where a file's tests run, from the root, and what runs them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct ProjectRoot {
    dir: PathBuf,
    tester: Tester,
    /// The folder whose options hold.
    part: PathBuf,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Tester {
    Known(RunnerKind),
    /// Whatever the `test` scripts start.
    Scripts,
}

struct Search<'a> {
    root: &'a Path,
    options: &'a Options,
    python: RefCell<python::Search<'a>>,
}

pub fn assign<'a>(
    root: &'a Path,
    files: &'a [SourceFile],
    options: &'a Options,
) -> Result<Assignment<'a>> {
    let search = Search { root, options, python: python::Search::new(root, options).into() };
    let mut found = HashMap::new();
    let mut groups = BTreeMap::<ProjectRoot, Vec<Target<'a>>>::new();
    let mut orphans = Vec::new();
    let all = files
        .iter()
        .flat_map(|file| file.mutants.iter().map(move |mutant| Target { file, mutant }));
    for target in all.filter(|it| it.mutant.mutation.ignored.is_none() && !it.mutant.is_invalid()) {
        // The tests that a mutant names tell its project better than its file, which may be any.
        let path = target.tests().first().unwrap_or(&target.file.path);
        let folder = Path::new(path).parent().unwrap_or(Path::new(""));
        let ecosystem = Ecosystem::of(path);
        let project = match found.entry((folder, ecosystem)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(search.best(folder, ecosystem)?),
        };
        match project.clone() {
            Some(project) => groups.entry(project).or_default().push(target),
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
    let projects =
        groups.into_iter().map(|(project, targets)| project.open(root, options, targets));
    Ok(Assignment { projects: projects.collect::<Result<_>>()?, orphans })
}

impl Search<'_> {
    /// A file in no language of ours goes to the nearest runner of any.
    fn best(&self, folder: &Path, ecosystem: Option<Ecosystem>) -> Result<Option<ProjectRoot>> {
        let ecosystems = ecosystem.map_or(Ecosystem::ALL.to_vec(), |only| vec![only]);
        let found = ecosystems.into_iter().map(|ecosystem| self.find(folder, ecosystem));
        let found: Vec<_> = found.collect::<Result<_>>()?;
        let configured = self.options.at(folder).runner;
        let rank = |ProjectRoot { dir, tester, .. }: &ProjectRoot| {
            let is_configured = configured.is_some_and(|kind| match tester {
                Tester::Scripts => kind.driver().is_some(),
                other => *other == Tester::Known(kind),
            });
            (is_configured, dir.components().count())
        };
        Ok(found.into_iter().flatten().rev().max_by_key(rank))
    }

    fn find(&self, folder: &Path, ecosystem: Ecosystem) -> Result<Option<ProjectRoot>> {
        let (root, options) = (self.root, self.options.at(folder));
        let with = |dir, tester| ProjectRoot { dir, tester, part: options.folder.clone() };
        let known = |(dir, kind)| with(dir, Tester::Known(kind));
        // A configured runner speaks for its own language only.
        let speaks =
            |kind: &RunnerKind| kind.factory().ecosystem.is_none_or(|own| own == ecosystem);
        let configured = options.runner.filter(speaks);
        let at_the_root = configured.map(|kind| (options.command_folder.clone(), kind));
        if configured.is_some_and(|kind| kind.factory().ecosystem.is_none()) {
            return Ok(at_the_root.map(known));
        }
        Ok(match ecosystem {
            Ecosystem::JavaScript => js::detect::find(root, folder, configured)?
                .or(at_the_root.map(|(dir, _)| dir))
                .map(|dir| with(dir, Tester::Scripts)),
            Ecosystem::Python => {
                self.python.borrow_mut().find(folder, configured)?.or(at_the_root).map(known)
            }
            Ecosystem::Rust => rust::find(root, folder)?.map(|dir| {
                let kind = configured.unwrap_or_else(|| rust::runner(root, &dir));
                known((dir, kind))
            }),
        })
    }
}

impl ProjectRoot {
    fn open<'a>(
        self,
        root: &'a Path,
        options: &'a Options,
        targets: Vec<Target<'a>>,
    ) -> Result<Project<'a>> {
        let (dir, all) = (root.join(&self.dir).components().collect(), options);
        let options = all.at(&self.part);
        let project = ProjectFolder { root, dir, options };
        let folder = self.dir.to_string_lossy().into();
        let runner = match self.tester {
            Tester::Known(kind) if let Source::Own(create) = kind.factory().source => {
                create(project)?
            }
            Tester::Known(_) | Tester::Scripts => {
                let whole = ProjectFolder { options: all, ..project.clone() }.at(&project.dir);
                js::detect::open(whole, &targets)?
            }
        };
        Ok(Project { folder, options, runner, targets })
    }
}
