//! Checks the packages in lockfiles against OSV advisories.

mod advisory;
mod api;
mod database;
mod ecosystem;
mod findings;
mod kind;
mod lockfile;
mod range;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use incisor_model::counted;
use incisor_project::Layout;
use incisor_project::path::{join, parent};
use serde_json::json;

use crate::{About, Detection, Detector, Sources, State};
use database::Database;
use kind::Kind;
use lockfile::Inventory;

/// A project's own advisories, which are read beside those of the settings.
const OWN_ADVISORIES: &str = ".osv";
const NO_ADVISORIES: &str = "no advisory data; name an OSV export with --advisories PATH, or set \
    `advisories` or `api = true` under [dependencies] in incisor.toml";
/// For all the requests to an API.
const LONGEST_WAIT: Duration = Duration::from_secs(1800);
const EXAMPLES_SHOWN: usize = 5;
const FILES_SHOWN: usize = 20;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Folders, zip files or single advisories.
    pub advisories: Vec<PathBuf>,
    /// The address of an OSV API. Without one, nothing is sent anywhere.
    pub api: Option<String>,
}

pub fn detector(about: About, settings: &Settings) -> Box<dyn Detector> {
    Box::new(Dependencies { about, settings: settings.clone() })
}

struct Dependencies {
    about: About,
    settings: Settings,
}

impl Detector for Dependencies {
    fn about(&self) -> &About {
        &self.about
    }

    fn longest_wait(&self) -> Duration {
        if self.settings.api.is_some() { LONGEST_WAIT } else { Duration::ZERO }
    }

    fn run(&self, sources: &Sources) -> Detection {
        let in_scope = sources.matching(&self.about.files);
        let known: Vec<_> = sources.all().filter(|path| self.about.files.is_match(path)).collect();
        let read = || Inventory::read(sources, &in_scope, &known);
        let mut places = self.settings.advisories.clone();
        places.extend(Some(sources.root().join(OWN_ADVISORIES)).filter(|it| it.is_dir()));
        if places.is_empty() && self.settings.api.is_none() {
            let is_manifest = |path: &&str| matches!(Kind::of(path), Kind::Manifest(_));
            return Detection::new(match in_scope.iter().all(is_manifest) && read().is_empty() {
                true => State::NotApplicable,
                false => State::NotConfigured(NO_ADVISORIES.into()),
            });
        }

        let mut inventory = read();
        let is_empty = inventory.is_empty();
        let has_gaps = !inventory.unchecked.is_empty() || !inventory.unchecked_files.is_empty();
        for path in skipped(sources, &known) {
            inventory.leave(path, "among tests, examples or docs");
        }
        let mut notes = notes(&inventory);
        let Inventory { packages, unchecked, unchecked_files, mut problems, files } = inventory;
        if is_empty {
            // A manifest may declare nothing, or have changed while its lockfile has not.
            let state = if in_scope.is_empty() { State::NotApplicable } else { State::Ran };
            return Detection { notes, ..Detection::new(state) };
        }
        let mut database = Database::load(&places, &packages);
        if let Some(url) = &self.settings.api {
            api::ask(url, &packages, &mut database);
        }
        problems.append(&mut database.problems);
        let (checked, bare): (Vec<_>, Vec<_>) =
            packages.iter().partition(|it| database.covered.contains(&it.ecosystem));
        let bare: BTreeSet<_> = bare.iter().map(|it| (&it.file, it.ecosystem)).collect();
        problems.extend(bare.iter().map(|(file, ecosystem)| {
            let name = ecosystem.name();
            format!(
                "{file}: not measured, as there are no {name} advisories; add OSV's {name}/all.zip"
            )
        }));
        let findings = findings::find(&self.about, &packages, &database.advisories, &mut problems);

        let mut detection = Detection::new(if !problems.is_empty() {
            State::Unreliable(first_few(problems.iter().cloned(), EXAMPLES_SHOWN))
        } else if checked.is_empty() && has_gaps {
            let gaps = std::mem::take(&mut notes).join("; ");
            State::NotConfigured(format!("{gaps}; pin the versions, or commit a lockfile"))
        } else {
            State::Ran
        });
        detection.notes = notes;
        detection.findings = findings;
        detection.files_scanned = files - bare.len();
        detection.details.extend([
            ("packagesChecked".into(), json!(checked.len())),
            ("advisoriesRead".into(), json!(database.read)),
            ("unchecked".into(), json!(unchecked)),
            ("uncheckedFiles".into(), json!(unchecked_files)),
            ("problems".into(), json!(problems)),
        ]);
        detection
    }
}

/// The files that are out of scope by default, because of the folder that they are in.
fn skipped<'a>(sources: &Sources, known: &[&'a str]) -> Vec<&'a str> {
    let layout = Layout::new(sources);
    let is_skipped = |path: &&str| {
        let role = layout.role(&join(parent(path), "-"));
        !sources.in_scope(path) && !sources.is_withheld(path) && !role.ships()
    };
    let has_content = |path: &&str| !Inventory::read(sources, &[path], known).is_empty();
    let is_worth_naming =
        |path: &&str| !matches!(Kind::of(path), Kind::Manifest(_)) || has_content(path);
    known.iter().copied().filter(is_skipped).filter(is_worth_naming).collect()
}

/// What was not checked.
fn notes(inventory: &Inventory) -> Vec<String> {
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for left in &inventory.unchecked_files {
        by_reason.entry(left.reason).or_default().push(left.file.clone());
    }
    let of_files = |(reason, files): (&str, Vec<String>)| {
        let count = counted(files.len() as u64, "file");
        format!(
            "{count} not checked in full ({reason}): {}",
            first_few(files.into_iter(), FILES_SHOWN)
        )
    };
    let unchecked = &inventory.unchecked;
    let of_packages = (!unchecked.is_empty()).then(|| {
        let places = unchecked.iter().map(|it| format!("{} ({}:{})", it.name, it.file, it.line));
        format!(
            "{} not checked, for want of an exact version: {}",
            counted(unchecked.len() as u64, "package"),
            first_few(places, EXAMPLES_SHOWN),
        )
    });
    of_packages.into_iter().chain(by_reason.into_iter().map(of_files)).collect()
}

fn first_few(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let shown = items.take(most).collect::<Vec<_>>().join("; ");
    if more == 0 { shown } else { format!("{shown}; and {more} more") }
}
