//! What the config and the flags say about a scan.

pub mod mediation;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use incisor_model::{Band, Result, Severity};

use crate::client::Client;
use crate::taxonomy::Taxonomy;

#[derive(Clone, Default)]
pub struct Settings {
    /// The root of the project that the config belongs to.
    pub project: Option<PathBuf>,
    /// Scanned even where the defaults would skip it.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// The project's folder of detectors, if the config names one.
    pub folder: Option<String>,
    /// More folders of categories.
    pub categories: Vec<String>,
    /// Where those folders are, if not in the project that is scanned.
    pub definitions_root: Option<PathBuf>,
    /// Ids of detectors that do not run unless asked for.
    pub disabled: Vec<String>,
    /// The bands that the user asked for. With none, each runs if it can.
    pub bands: Vec<Band>,
    /// The detectors that the user asked for, likewise.
    pub only: Vec<String>,
    /// Without it, every finding fails the gate.
    pub fail_on: Option<Severity>,
    /// Import prefixes, each with the folder that it stands for.
    pub aliases: Vec<(String, String)>,
    pub client: Arc<Client>,
    pub mediation: Vec<mediation::Rule>,
    /// The project's own guards, each by its name or by the end of its dotted path.
    pub guards: Vec<String>,
    pub rolls: Option<u32>,
    /// The number of the first roll. A run that is repeated starts later, to get new replies.
    pub first_roll: u32,
    pub depth: Option<usize>,
    /// The catalog puts the project's in its place.
    pub taxonomy: Arc<Taxonomy>,
    /// Likewise. With none, the built-in ones apply.
    pub libraries: Option<Arc<incisor_flow::Libraries>>,
    /// The project's own, each by its name or by the end of its dotted path.
    pub sanitisers: Vec<String>,
    pub dependencies: crate::dependencies::Settings,
}

impl Settings {
    pub fn detectors_folder(&self) -> &str {
        self.folder.as_deref().unwrap_or("detectors")
    }

    /// The built-in taxonomy, extended by that of the project at `root`.
    pub fn read_taxonomy(&self, root: &Path) -> Result<Taxonomy> {
        let home = self.definitions_root.as_deref().unwrap_or(root);
        Taxonomy::read(&home.join(self.detectors_folder()))
    }

    pub fn rolls(&self) -> u32 {
        self.rolls.unwrap_or(3).max(1)
    }

    /// Whether the choice of bands and detectors includes this detector.
    pub fn asks_for(&self, id: &str, band: Band) -> bool {
        let by_default = self.bands.is_empty() && self.only.is_empty();
        by_default || self.bands.contains(&band) || self.only.iter().any(|it| it == id)
    }
}
