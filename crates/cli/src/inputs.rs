//! Records what each kind of result is made from, and finds what has changed since.

use std::collections::HashMap;
use std::fs;

use incisor_lab::{InputReader, Purpose};
use incisor_model::{
    Change, ChangeKind, Fingerprint, Inputs, LineIndex, Result, Summary, describe_changes,
    source_text,
};
use incisor_project::path::{below, name};
use incisor_project::{CONFIG_FILE, Ecosystem};
use incisor_report::OutputKind;

use crate::config::{Config, Digests};
use crate::output;
use crate::project::Project;

/// What a result is about.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// Mutants and payloads.
    Tests,
    Scan,
    /// The detectors, and the cells in this folder.
    Bench(&'a str),
}

pub fn reader(project: &Project) -> InputReader<'_> {
    InputReader { root: &project.root, is_output: OutputKind::is_any }
}

pub fn today(project: &Project, config: &Config, subject: Subject<'_>) -> Result<Inputs> {
    let (reader, scan) = (reader(project), &config.scan.settings);
    let mut inputs = match subject {
        Subject::Tests => reader.take(Purpose::Tests, &|_| true)?,
        Subject::Scan => reader.take(Purpose::Scan, &|_| true)?,
        Subject::Bench(cells) => {
            let folders =
                || scan.categories.iter().map(|it| &**it).chain([cells, scan.detectors_folder()]);
            let is_wanted =
                |path: &str| folders().any(|it| below(path, it.trim_end_matches('/')).is_some());
            reader.take(Purpose::Scan, &is_wanted)?
        }
    };
    // The cases kill mutants too, wherever they are kept.
    if let Some(payloads) =
        config.mutate.payloads.as_ref().filter(|_| matches!(subject, Subject::Tests))
    {
        inputs.files.extend(inputs.untracked.remove_entry(&payloads.file));
    }
    // Only the settings that bear on it count, from wherever the policy came.
    let digest = |it: &Digests| if matches!(subject, Subject::Tests) { it.tests } else { it.scan };
    inputs.files.insert(CONFIG_FILE.into(), digest(&config.digests).to_string());
    if project.policy.is_some() {
        let own = incisor_host::read_text(&project.root.join(CONFIG_FILE)).unwrap_or_default();
        inputs.own_settings = Some(digest(&Digests::of(&own)).to_string());
    }
    Ok(inputs)
}

pub fn changed_since(
    then: &Inputs,
    project: &Project,
    config: &Config,
    subject: Subject<'_>,
) -> Result<Option<String>> {
    let mut now = today(project, config, subject)?;
    // A result made under --policy-from can be looked at without it, but not the other way round.
    if project.policy.is_none() && then.own_settings.as_deref() == now.digest(CONFIG_FILE) {
        now.files.extend(then.digest(CONFIG_FILE).map(|it| (CONFIG_FILE.into(), it.into())));
    }
    reader(project).add(&mut now, then.files.keys().chain(then.read.keys()));
    Ok(describe_changes(&then.changes(&now)))
}

/// For any tool's report. One that records no inputs is compared as far as it can be.
pub fn changed_since_report(
    summary: &Summary,
    project: &Project,
    config: &Config,
) -> Result<Option<String>> {
    if let Some(then) = &summary.inputs {
        return changed_since(then, project, config, Subject::Tests);
    }
    let listed = incisor_host::list_files(&project.root)?;
    let names = ByName::new(&listed);
    let compare = |path: &str, is_same: &dyn Fn(&str) -> bool| {
        // Another tool may have run in one package of the project.
        let is_here = summary.is_ours || project.root.join(path).is_file();
        let places = if is_here { vec![path] } else { names.ending_in(path) };
        let files = places.iter().map(|it| project.root.join(it)).filter(|it| it.is_file());
        let texts = Vec::from_iter(files.flat_map(fs::read).map(|bytes| source_text(&bytes)));
        let kind = if texts.is_empty() { ChangeKind::Deleted } else { ChangeKind::Edited };
        (!texts.iter().any(|text| is_same(text))).then_some(kind)
    };
    let mut changes = Vec::new();
    for (path, &then) in &summary.fingerprints {
        let kind = compare(path, &|text| Fingerprint::of(text) == then);
        changes.extend(kind.map(|kind| Change { kind, path }));
    }
    for (path, then) in &summary.excerpts {
        let kind = compare(path, &|text| {
            let now = LineIndex::new(text);
            then.iter().all(|(&number, line)| now.line(number) == Some(line))
        });
        changes.extend(kind.map(|kind| Change { kind, path }));
    }
    if !summary.is_ours {
        let extension = |path: &str| path.rsplit_once('.').map(|it| it.1.to_owned());
        let kind = changes.first().and_then(|it| extension(it.path));
        if kind.is_some() && listed.iter().all(|it| extension(it) != kind) {
            output::notice("the report's sources are not here, so it cannot be compared with them");
            changes.clear();
        }
        return Ok(describe_changes(&changes));
    }
    let tests = summary.test_files.iter().filter(|it| Ecosystem::of(it).is_some());
    let gone = tests.filter(|it| !project.root.join(it).exists());
    changes.extend(gone.map(|path| Change { kind: ChangeKind::Deleted, path }));
    let plan = || incisor_lab::plan(&project.root, &project.root, &[], &config.mutate, &mut drop);
    let plan = (summary.scope.is_none() && changes.is_empty()).then(plan).transpose()?;
    let paths = plan.iter().flat_map(|it| &it.files).map(|it| &it.path);
    let new = paths.filter(|it| Ecosystem::of(it).is_some() && !summary.files.contains_key(*it));
    changes.extend(new.map(|path| Change { kind: ChangeKind::Added, path }));
    Ok(describe_changes(&changes))
}

/// Finds the project's files by the end of their paths.
pub struct ByName<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> ByName<'a> {
    pub fn new(listed: &'a [String]) -> Self {
        let mut paths = HashMap::<_, Vec<_>>::new();
        for path in listed {
            paths.entry(name(path)).or_default().push(path.as_str());
        }
        Self(paths)
    }

    pub fn ending_in(&self, end: &str) -> Vec<&'a str> {
        let fits = |path: &&str| {
            path.strip_suffix(end).is_some_and(|it| it.is_empty() || it.ends_with('/'))
        };
        self.0.get(name(end)).into_iter().flatten().copied().filter(fits).collect()
    }
}
