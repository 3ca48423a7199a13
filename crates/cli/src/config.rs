//! Reads `incisor.toml`. `keys` declares every key, and each table has a reader of its own.

mod dependencies;
mod digests;
pub mod keys;
mod mediation;
mod model;
mod mutant;
mod mutate;
mod payloads;
mod scan;
mod table;

use std::path::{Path, PathBuf};
use std::{fs, io};

use incisor_lab::Settings;
use incisor_model::{Error, Result, plain_text, tidy_path};
use incisor_project::CONFIG_FILE;

pub use dependencies::choose_advisories;
pub use digests::Digests;
pub use mutate::{job_count, percentage};
pub use payloads::cases_path;
pub use scan::{band, severity};
use table::Table;

use crate::project::Project;

pub struct Config {
    pub mutate: Settings,
    /// The floors file, from the root, if the config names one.
    pub floors: Option<String>,
    pub scan: scan::Scan,
    pub digests: Digests,
}

impl Config {
    pub fn floors_path(&self, project: &Project) -> Result<PathBuf> {
        project.policy_path(self.floors.as_deref().unwrap_or("mutation-floors.json"))
    }

    /// Without a file, everything has its default.
    pub fn of(project: &Project) -> Result<Self> {
        let mut config = Self::read(project.policy_path(CONFIG_FILE)?, &project.root)?;
        let scan = &mut config.scan.settings;
        let categories = scan.categories.iter().map(String::as_str);
        for folder in categories.chain([scan.detectors_folder()]) {
            project.policy_path(folder)?;
        }
        scan.definitions_root = project.policy.as_ref().map(|it| it.root().to_owned());
        Ok(config)
    }

    fn read(path: PathBuf, root: &Path) -> Result<Self> {
        let text = match fs::read(&path) {
            Ok(bytes) => plain_text(bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                String::new()
            }
            Err(error) => {
                let message = format!("{}: {error}", path.display());
                return Err(Error::input(message, "Make it a readable text file."));
            }
        };
        Self::parse(&path, &text, root)
    }

    /// `path` names the text in messages.
    pub fn parse(path: &Path, text: &str, root: &Path) -> Result<Self> {
        let top = Table::parse(path, text, &keys::FILE)?;
        let mut mutate = mutate::read(top.table("mutate")?)?;
        mutate.projects = mutate::read_projects(top.tables("project")?, root)?;
        mutate.declared = mutant::read(top.tables("mutant")?)?;
        mutate.payloads = payloads::read(top.table("payloads")?, root)?;
        let table = top.table("floors")?;
        let floors = table.value("file", |path: String| Ok(tidy_path(&path)))?;
        table.finish()?;
        // Guards and sanitisers are named once, for both.
        let scan = scan::read(&top, root, &mutate.syntax)?;
        mutate.detectors = scan.settings.detectors_folder().into();
        let of_rules = scan.settings.mediation.iter().flat_map(|rule| &rule.guards);
        mutate.syntax.guards.extend(of_rules.map(|guard| guard.name.clone()));
        let config = Self { mutate, floors, scan, digests: Digests::of(text) };
        top.finish()?;
        Ok(config)
    }
}

/// Whether this text would be accepted as the `[mutate]` table.
pub fn check_mutate(text: &str) -> Result<()> {
    mutate::read(Table::parse(Path::new(CONFIG_FILE), text, &keys::MUTATE)?).map(drop)
}
