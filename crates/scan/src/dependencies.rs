//! Checks the packages in lockfiles against OSV advisories.

mod advisory;
mod api;
mod database;
mod ecosystem;
mod findings;
mod lockfile;
mod range;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use incisor_model::counted;
use serde_json::json;

use crate::{About, Detection, Detector, Sources, State};
use database::Database;
use lockfile::Inventory;

/// A project's own advisories, which are read beside those of the settings.
const OWN_ADVISORIES: &str = ".osv";
const NO_ADVISORIES: &str = "no advisory data; name an OSV export with --advisories PATH, or set \
    `advisories` or `api = true` under [dependencies] in incisor.toml";
/// For all the requests to an API.
const LONGEST_WAIT: Duration = Duration::from_secs(1800);
const EXAMPLES_SHOWN: usize = 5;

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
        let lockfiles = sources.matching(&self.about.files);
        if lockfiles.is_empty() {
            return Detection::new(State::NotApplicable);
        }
        let mut places = self.settings.advisories.clone();
        places.extend(Some(sources.root().join(OWN_ADVISORIES)).filter(|it| it.is_dir()));
        if places.is_empty() && self.settings.api.is_none() {
            return Detection::new(State::NotConfigured(NO_ADVISORIES.into()));
        }

        let Inventory { packages, unchecked, mut problems, files } =
            Inventory::read(sources, &lockfiles);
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

        let unchecked_note = format!(
            "{} not checked, for want of an exact version: {}",
            counted(unchecked.len() as u64, "package"),
            first_few(unchecked.iter().map(|it| format!("{} ({}:{})", it.name, it.file, it.line))),
        );
        let mut detection = Detection::new(if !problems.is_empty() {
            State::Unreliable(first_few(problems.iter().cloned()))
        } else if checked.is_empty() && !unchecked.is_empty() {
            State::NotConfigured(format!("{unchecked_note}; pin them, or commit a lockfile"))
        } else {
            State::Ran
        });
        if !unchecked.is_empty() && !matches!(detection.state, State::NotConfigured(_)) {
            detection.notes.push(unchecked_note);
        }
        detection.findings = findings;
        detection.files_scanned = files - bare.len();
        detection.details.extend([
            ("packagesChecked".into(), json!(checked.len())),
            ("advisoriesRead".into(), json!(database.read)),
            ("unchecked".into(), json!(unchecked)),
            ("problems".into(), json!(problems)),
        ]);
        detection
    }
}

fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(EXAMPLES_SHOWN);
    let shown = items.take(EXAMPLES_SHOWN).collect::<Vec<_>>().join("; ");
    if more == 0 { shown } else { format!("{shown}; and {more} more") }
}
