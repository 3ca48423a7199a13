//! Decides which mutants a run is about. Planning reads the project and writes nothing.

mod argument;
mod configured;
mod declared;
mod generated;
mod guards;
mod left_out;
mod listing;
mod revert;
mod select;
mod shard;
mod since;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use incisor_host::Changes;
use incisor_model::{
    Encoding, Globs, Kind, LineIndex, Mutant, Position, Result, Selection, Share, Since, Unmeasured,
};
use incisor_project::{Files, Graph, Layout, Role};
use incisor_protocol::SourceFile;
use incisor_syntax::Language;
use rayon::prelude::*;

use crate::{Settings, imports};
use argument::{Lines, PathArgument};
pub use configured::ConfiguredScope;
pub use declared::Declaration;
use guards::Guards;
pub(crate) use listing::unjudged;
use since::Diff;

const LARGEST_SOURCE_MIB: u64 = 16;

#[derive(Debug, Default)]
pub struct Plan {
    /// Canonical.
    pub root: PathBuf,
    /// The paths and line ranges that were asked for, from the root. Empty for the whole project.
    pub scope: Vec<String>,
    pub since: Option<Since>,
    pub share: Option<Share>,
    pub selection: Option<Selection>,
    /// In order of path. Files with no mutants are left out.
    pub files: Vec<SourceFile>,
    pub unmeasured: Vec<Unmeasured>,
    /// The project's, whether or not they will run.
    pub test_files: Vec<String>,
}

/// Plans the mutants of `paths`, which are arguments as typed in the folder `cwd`. `notice` hears
/// of arguments that were left out.
pub fn plan(
    root: &Path,
    cwd: &Path,
    paths: &[String],
    settings: &Settings,
    notice: &mut dyn FnMut(String),
) -> Result<Plan> {
    let arguments: Vec<PathArgument> =
        paths.iter().map(|path| PathArgument::parse(path, root, cwd)).collect::<Result<_>>()?;
    let listed = incisor_host::list_files(root)?;
    let files = Files::new(root, listed.iter().cloned());
    let layout = Layout::new(&files);
    let scope = arguments.iter().map(PathArgument::to_string).collect();
    let changes = settings.since.as_ref().map(|it| Changes::since(root, it)).transpose()?;
    let since = |(revision, it): (&String, &Changes)| Since {
        revision: revision.clone(),
        base: it.base.clone(),
    };
    let mut plan = Plan {
        root: root.to_owned(),
        scope,
        since: settings.since.as_ref().zip(changes.as_ref()).map(since),
        test_files: listed.iter().filter(|it| layout.role(it) == Role::Test).cloned().collect(),
        ..Plan::default()
    };

    let diff = changes.as_ref().map(|it| Diff::new(it, &files, &layout, settings, notice));
    let diff = diff.transpose()?;

    let wanted = settings.declared.iter().filter(|_| settings.kinds.contains(&Kind::Declared));
    let mut handmade: Vec<SourceFile> = wanted.map(|declared| declared.resolve(root)).collect();
    handmade.retain(|file| {
        arguments.is_empty() || arguments.iter().any(|argument| names(argument, file))
    });
    handmade.retain(|file| diff.as_ref().is_none_or(|diff| diff.takes_handmade(file)));
    if settings.kinds.iter().any(|&kind| kind != Kind::Declared) {
        let candidates = select::candidates(&layout, &listed, &arguments, settings, notice)?;
        match select::select(&candidates, &listed, &arguments, notice) {
            Ok(mut selected) => {
                let is_changed =
                    |path: &str| changes.as_ref().is_none_or(|it| it.files.contains_key(path));
                let rest = candidates.iter().filter(|it| !selected.contains_key(it.path));
                if let Some(line) = left_out::describe(rest.filter(|it| is_changed(it.path))) {
                    notice(line);
                }
                selected.retain(|path, _| diff.as_ref().is_none_or(|it| it.concerns(path)));
                plan.generate(selected, diff.as_ref(), settings);
                plan.note_closed_folders(&layout, &arguments, settings)?;
            }
            // The arguments may name only files that have no operators, such as a policy in JSON.
            Err(_)
                if arguments
                    .iter()
                    .all(|argument| handmade.iter().any(|file| names(argument, file)))
                    && !arguments.is_empty() => {}
            Err(error) => return Err(error),
        }
    }
    for revision in &settings.reverts {
        handmade.push(revert::resolve(root, &layout, revision)?);
    }
    handmade.into_iter().for_each(|file| plan.add(file));
    if let Some(shard) = settings.shard {
        plan.keep_share(shard, &listed);
    }
    Ok(plan)
}

/// The files that a run of the whole project takes.
pub fn source_paths(root: &Path, settings: &Settings) -> Result<BTreeSet<String>> {
    let listed = incisor_host::list_files(root)?;
    let files = Files::new(root, listed.iter().cloned());
    let candidates = select::candidates(&Layout::new(&files), &listed, &[], settings, &mut drop)?;
    let selected = select::select(&candidates, &listed, &[], &mut drop)?.into_keys();
    Ok(selected.chain(settings.declared.iter().map(|it| &*it.file)).map(String::from).collect())
}

/// Plans the mutants of these files, whatever their roles. Those that are gone have none.
pub fn plan_files<'p>(
    root: &Path,
    paths: impl IntoIterator<Item = &'p str>,
    settings: &Settings,
) -> Plan {
    let mut plan =
        Plan { root: root.to_owned(), selection: Some(Selection::Named), ..Plan::default() };
    let paths = BTreeSet::from_iter(paths);
    // A report can name any path.
    let is_inside = |path: &str| !path.starts_with('/') && !path.split('/').any(|it| it == "..");
    let is_code =
        |path: &&str| is_inside(path) && Language::of(path).is_some() && root.join(path).is_file();
    let code = paths.iter().copied().filter(is_code);
    plan.generate(code.map(|path| (path, Lines::default())).collect(), None, settings);
    let declared = settings.declared.iter().filter(|it| paths.contains(&*it.file));
    for declared in declared.filter(|_| settings.kinds.contains(&Kind::Declared)) {
        plan.add(declared.resolve(root));
    }
    plan
}

/// Whether an argument asks for the one mutant of this file.
fn names(argument: &PathArgument, file: &SourceFile) -> bool {
    let mutant = &file.mutants[0];
    argument.matches(&file.path) && (mutant.is_invalid() || argument.lines.hold(mutant.location))
}

impl Plan {
    /// Every mutant, with the path of its file.
    pub fn mutants(&self) -> impl Iterator<Item = (&str, &Mutant)> {
        self.files.iter().flat_map(|file| file.mutants.iter().map(|it| (file.path.as_str(), it)))
    }

    /// Makes it a part, of the mutants that are `wanted`.
    pub fn keep(&mut self, selection: Selection, wanted: impl Fn(&str, &Mutant) -> bool) {
        self.selection = Some(selection);
        self.files.retain_mut(|SourceFile { path, mutants, .. }| {
            mutants.retain(|mutant| wanted(path, mutant));
            !mutants.is_empty()
        });
    }

    /// The texts of its files, and of what they import; and the tests that cannot reach them.
    pub(crate) fn surroundings(&self) -> Result<(Vec<SourceFile>, HashSet<String>)> {
        let bare = |file: &SourceFile| source_file(&file.path, file.text.clone(), Vec::new());
        let mut sources: Vec<SourceFile> = self.files.iter().map(bare).collect();
        if self.scope.is_empty() && self.since.is_none() && self.selection.is_none() {
            return Ok((sources, HashSet::new()));
        }
        let files = Files::list(&self.root)?;
        let (graph, layout) = (Graph::new(&files, &[]), Layout::new(&files));
        let mutated: Vec<&str> = self.files.iter().map(|file| &*file.path).collect();
        let read = |path| Some(source_file(path, read_source(&self.root, path).ok()?, Vec::new()));
        sources.extend(imports::callees(&graph, &layout, &mutated).into_iter().filter_map(read));
        // A handmade mutant can edit any file, and name any test.
        let is_generated = self.files.iter().flat_map(|it| &it.mutants).all(|it| !it.is_handmade());
        let unrelated =
            is_generated.then(|| imports::unrelated_tests(&files, &graph, &layout, &mutated));
        Ok((sources, unrelated.unwrap_or_default()))
    }

    fn generate(
        &mut self,
        selected: select::Selection<'_>,
        diff: Option<&Diff<'_>>,
        settings: &Settings,
    ) {
        let paths: Vec<_> = selected.keys().copied().collect();
        let guards = Guards::find(&self.root, &paths, settings);
        let guards = guards.map_err(|why| self.unmeasured.push(why)).unwrap_or_default();
        let results: Vec<_> = selected
            .par_iter()
            .map(|(path, lines)| read(&self.root, path, lines, diff, &guards, settings))
            .collect();
        for (path, result) in selected.into_keys().zip(results) {
            match result {
                Ok(file) if file.mutants.is_empty() => {}
                Ok(file) => self.files.push(file),
                Err(reason) => self.unmeasured.push(Unmeasured { path: path.to_owned(), reason }),
            }
        }
    }

    /// Nobody can tell whether such a folder holds source.
    fn note_closed_folders(
        &mut self,
        layout: &Layout<'_>,
        arguments: &[PathArgument],
        settings: &Settings,
    ) -> Result<()> {
        let exclude = Globs::new(&settings.exclude)?;
        for path in incisor_host::closed_folders(&self.root) {
            let inside = format!("{path}/-");
            let is_asked = arguments.is_empty() || arguments.iter().any(|it| it.matches(&inside));
            if is_asked && !exclude.covers(&inside) && layout.role(&inside) == Role::Source {
                self.unmeasured
                    .push(Unmeasured { path, reason: "this folder cannot be read".into() });
            }
        }
        Ok(())
    }

    fn add(&mut self, file: SourceFile) {
        match self.files.binary_search_by(|known| known.path.cmp(&file.path)) {
            Ok(at) => {
                let known = &mut self.files[at].mutants;
                // The same commit can be named twice.
                known.retain(|mutant| file.mutants.iter().all(|new| new.id != mutant.id));
                known.extend(file.mutants);
            }
            Err(at) => self.files.insert(at, file),
        }
    }
}

fn source_file(path: &str, text: String, mutants: Vec<Mutant>) -> SourceFile {
    let extension = Path::new(path).extension().and_then(|extension| extension.to_str());
    let language = Language::of(path).map(Language::name).or(extension).unwrap_or("text");
    SourceFile { path: path.to_owned(), language: language.to_lowercase(), text, mutants }
}

/// The error is the reason why the file cannot be measured.
fn read(
    root: &Path,
    path: &str,
    lines: &Lines,
    diff: Option<&Diff<'_>>,
    guards: &Guards,
    settings: &Settings,
) -> std::result::Result<SourceFile, String> {
    let text = read_source(root, path)?;
    let mut mutants = generated::mutants(path, &text, guards, settings).map_err(|error| {
        format!("does not parse at {}: {}", place(&text, error.offset as usize), error.message)
    })?;
    if let Some(diff) = diff {
        diff.narrow(path, &text, &mut mutants);
    }
    mutants.retain(|mutant| lines.hold(mutant.location));
    Ok(source_file(path, text, mutants))
}

fn read_source(root: &Path, path: &str) -> std::result::Result<String, String> {
    if fs::metadata(root.join(path)).is_ok_and(|found| found.len() > LARGEST_SOURCE_MIB << 20) {
        return Err(format!("is larger than {LARGEST_SOURCE_MIB} MiB"));
    }
    let bytes = incisor_host::read_listed(root, path)
        .map_err(|error| format!("cannot be read: {error}"))?;
    let encoding = Encoding::of(&bytes);
    let text = encoding.decode(&bytes);
    if encoding.encode(&text) != bytes {
        return Err("starts as UTF-16, but is not".into());
    }
    Ok(text.into_owned())
}

fn place(text: &str, offset: usize) -> String {
    let offset = text.floor_char_boundary(offset) as u32;
    let Position { line, column } = LineIndex::new(text).position(offset);
    format!("{line}:{column}")
}
